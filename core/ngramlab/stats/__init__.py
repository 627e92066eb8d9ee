"""Rank correlations, their bootstrap, and scores of how well lengths fit frequencies."""
