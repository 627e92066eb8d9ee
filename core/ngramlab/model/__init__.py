"""From counts to probabilities, and from those to a value per word."""
