"""From a function's arguments to an engine that has read the corpus."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ngramlab.api.outputs import refuse_among_inputs, refuse_to_replace
from ngramlab.api.settings import (
    Documents,
    File,
    Files,
    Limits,
    ModelSettings,
    as_list,
    as_resources,
    checked_documents,
    take_corpus,
)
from ngramlab.errors import InputError, did_you_mean
from ngramlab.experiment.inputs import check_models, corpus_warnings, find_inputs
from ngramlab.spec.document import validated
from ngramlab.spec.model import ModelSpec
from ngramlab.spec.models import label

if TYPE_CHECKING:
    from ngramlab.corpus.corpus import Corpus
    from ngramlab.engine.engine import Engine

_SMOOTHERS = ("ml", "witten-bell")


@contextmanager
def opened(
    paths: Files,
    documents: Documents | None,
    smoothing: Any,
    resources: Limits,
    given: Any,
    output: File | None = None,
) -> Iterator[tuple[Engine, Corpus, dict[str, ModelSpec]]]:
    """Check all the arguments, and only then start the engine and read the corpus."""
    settings = dict(given)
    known = ModelSettings.__optional_keys__
    for key in sorted(settings.keys() - known):
        raise InputError(f"there is no setting `{key}`", fix=did_you_mean(key, known))
    spec, seed = take_corpus(paths, settings)
    if smoothing is None:  # ML gives held-out text no probability.
        smoothing = _SMOOTHERS[1:] if settings.get("held_out") else _SMOOTHERS
    each = [validated(ModelSpec, {**settings, "smoothing": one}) for one in as_list(smoothing)]
    if not each:
        raise InputError("`smoothing` is empty", fix="name a smoother, such as witten-bell.")
    names = [model.smoothing.name for model in each]
    models = {
        name if names.count(name) == 1 else label(model.smoothing): model
        for name, model in zip(names, each, strict=True)
    }
    texts = checked_documents(documents, spec)
    if output is not None:
        refuse_among_inputs(output, spec.paths)
    inputs = find_inputs(spec, from_files=texts is None)
    check_models(each, inputs, inputs.folds)
    if output is not None:
        refuse_to_replace(Path(output), inputs.files)
    limits = as_resources(resources)

    from ngramlab.engine.engine import Engine

    with Engine(limits) as engine:
        corpus = engine.read(spec, seed, texts, each, inputs)
        warn(corpus_warnings(corpus))
        yield engine, corpus, models


def warn(texts: Iterable[str]) -> None:
    for text in dict.fromkeys(texts):
        warnings.warn(text, stacklevel=1)
