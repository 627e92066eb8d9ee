"""Models to query: training, the model file, ARPA, and scoring."""
