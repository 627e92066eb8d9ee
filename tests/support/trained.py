"""A shorthand for the tests of language models."""

import warnings

import ngramlab


def trained(documents, output=None, **settings):
    """Train on a corpus too small for anyone to be surprised by warnings."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return ngramlab.train(documents=documents, output=output, **settings)
