"""From token streams and count files to sorted runs of n-grams, by fold."""
