"""For the authors of plugins: the conformance checks, and small helpers for unit tests."""

from ngramlab.testing.conformance import Result, check, run_checks
from ngramlab.testing.estimates import Estimates, LabelledLevel, estimate
from ngramlab.testing.languages import tokenize
from ngramlab.testing.readers import read_documents
from ngramlab.testing.trial import ConformanceError
from ngramlab.testing.words import make_words

__all__ = [
    "ConformanceError",
    "Estimates",
    "LabelledLevel",
    "Result",
    "check",
    "estimate",
    "make_words",
    "read_documents",
    "run_checks",
    "tokenize",
]
