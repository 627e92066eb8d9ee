"""Shorthands for the tests of language models."""

import warnings

import ngramlab
from ngramlab.api.scoring import score, score_stimuli, score_tokens
from ngramlab.api.training import load_model

__all__ = ["load_model", "score", "score_stimuli", "score_tokens", "trained"]


def trained(documents, output=None, **settings):
    """Train on a corpus too small for anyone to be surprised by warnings."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return ngramlab.train(documents=documents, output=output, **settings)
