"""Joins the stages through the cache: corpus, counts, model."""
