"""Models to query: `train` and `load_model`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from ngramlab.api.corpora import _opened, _warn
from ngramlab.api.settings import (
    Choice,
    CorpusSettings,
    Documents,
    File,
    Files,
    Limits,
    take_corpus,
)
from ngramlab.corpus.inputs import resolve
from ngramlab.corpus.text_rules import TextRules
from ngramlab.errors import InputError
from ngramlab.spec.document import validated
from ngramlab.spec.model import ModelSpec

if TYPE_CHECKING:
    from ngramlab.lm.model import LanguageModel


class TextSettings(TypedDict, total=False):
    """How text is cut into words, where it is not to be as the model says."""

    language: Choice
    tokenizer: Choice
    lowercase: bool


def train(
    paths: Files = (),
    output: File | None = None,
    *,
    documents: Documents | None = None,
    order: int = 3,
    smoothing: Choice = "modified-kneser-ney",
    min_count: int = 1,
    unknown: bool = True,
    resources: Limits = None,
    **settings: Unpack[CorpusSettings],
) -> LanguageModel:
    """Fit a model to files (``paths``) of text or counts, or to ``documents`` in memory.

    ``output`` is ARPA if it ends in .arpa or .arpa.gz, and otherwise a model file; without it the
    model is kept in memory. ``unknown`` keeps a share of probability for unknown words.
    """
    if strange := settings.keys() - CorpusSettings.__annotations__.keys():
        raise InputError(f"`train` has no setting `{min(strange)}`")
    target = None if output is None else Path(output)
    smoother = validated(ModelSpec, {"smoothing": smoothing}).smoothing
    given = {**settings, "order": order, "min_count": min_count}

    from ngramlab.lm.making import check_request, make_model

    check_request(smoother, unknown, target)
    if target and target.exists() and documents is None:
        refuse_to_replace(target, resolve(take_corpus(paths, dict(settings))[0]).files)
    with _opened(paths, documents, smoother, resources, given) as (engine, corpus, models):
        model, warnings = make_model(engine, corpus, models[smoother.name], unknown, target)
    _warn(warnings)
    return model


def load_model(
    path: File, *, verify: bool = False, **settings: Unpack[TextSettings]
) -> LanguageModel:
    """Open a model file, or read ARPA. ``verify`` checks even a large model file for damage."""
    from ngramlab.lm.loading import load_tree
    from ngramlab.lm.model import LanguageModel

    validated(TextRules, {"language": "generic", **settings})
    tree = load_tree(Path(path), verify=verify)
    return LanguageModel(lambda: tree, settings)


def refuse_to_replace(output: Path, inputs: Iterable[Path]) -> None:
    if any(file.exists() and output.samefile(file) for file in inputs):
        raise InputError("this is also an input", file=output, fix="give the output another name.")
