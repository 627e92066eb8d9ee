"""Opens a corpus for the API's functions: checks their arguments, and starts the engine."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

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
from ngramlab.corpus.inputs import Inputs, find_inputs
from ngramlab.errors import InputError, did_you_mean
from ngramlab.io.changes import refuse_changes, stop_watching, watching
from ngramlab.io.memory import memory_budget
from ngramlab.io.output import OutputKind, check_output
from ngramlab.io.pipes import copied_to, is_pipe
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.spec.corpus import CorpusSpec
from ngramlab.spec.document import validated
from ngramlab.spec.models import label

if TYPE_CHECKING:
    from ngramlab.corpus.corpus import Corpus
    from ngramlab.engine.engine import Engine
    from ngramlab.resources import Resources

_DEFAULT_SMOOTHERS = ("ml", "witten-bell")
#: ML is left out, because it gives unseen text no probability.
_DEFAULT_SMOOTHERS_FOR_UNSEEN_TEXT = ("witten-bell",)


@contextmanager
def open_with_models(
    paths: Files,
    documents: Documents | None,
    smoothing: Any,
    resources: Limits,
    given: Mapping[str, Any],
    output: File | None = None,
    kind: OutputKind | None = None,
    side_files: object = (),
) -> Iterator[tuple[Engine, Corpus, dict[str, NgramSettings]]]:
    """Open a corpus as ``open_corpus`` does, from a function's keyword arguments (``given``).

    Yields the engine, the corpus, and by name the settings of a model for each smoother.
    """
    settings = dict(given)
    known = ModelSettings.__optional_keys__
    if unknown := settings.keys() - known:
        key = min(unknown)
        raise InputError(f"there is no setting `{key}`", fix=did_you_mean(key, known))
    spec, seed = take_corpus(paths, settings)
    if smoothing is None:
        on_unseen_text = settings.get("held_out") or settings.get("cross_validated")
        smoothing = _DEFAULT_SMOOTHERS_FOR_UNSEEN_TEXT if on_unseen_text else _DEFAULT_SMOOTHERS
    each = [validated(NgramSettings, {**settings, "smoothing": one}) for one in as_list(smoothing)]
    if not each:
        raise InputError("`smoothing` is empty", fix="name a smoother, such as witten-bell.")
    names = [model.smoothing.name for model in each]
    models = {
        name if names.count(name) == 1 else label(model.smoothing): model
        for name, model in zip(names, each, strict=True)
    }
    opening = open_corpus(
        spec,
        documents,
        resources,
        seed=seed,
        models=each,
        side_files=side_files,
        output=output,
        kind=kind,
    )
    with opening as (engine, corpus, _):
        yield engine, corpus, models


@contextmanager
def open_corpus(
    spec: CorpusSpec,
    documents: Documents | None,
    resources: Limits,
    *,
    seed: int = 1,
    models: Sequence[NgramSettings] = (),
    side_files: object = (),
    needs_text: bool = False,
    output: File | None = None,
    kind: OutputKind | None = None,
) -> Iterator[tuple[Engine, Corpus, Inputs]]:
    """Start the engine and read a corpus, after all checks that can be made beforehand.

    ``models`` are those that the caller will fit. ``output`` is what it will write, an output of
    this ``kind``. ``side_files`` holds the paths of other inputs, which are no part of the corpus.
    """
    texts, limits = checked_documents(documents, spec), as_resources(resources)
    others = [side_files, models]
    if output is not None and kind:  # An earlier output among the inputs may be unreadable.
        check_output(output, kind, [spec, others])
    is_piped = any(map(is_pipe, spec.paths))
    with pipes_as_files(spec.paths, limits) as files, watching(), memory_budget(int(limits.memory)):
        spec = spec.model_copy(update={"paths": tuple(files)})
        inputs = find_inputs(spec, from_files=texts is None, side_files=others)
        if needs_text and not inputs.has_text:
            raise InputError(
                "this needs text, but the corpus is counts", fix="give the text itself."
            )
        inputs.check(models)
        if output is not None and kind:  # The files found may be links, or a reader's own choice.
            replaceable = inputs.files if Path(output).exists() else []
            check_output(output, kind, [replaceable, inputs.reader])

        from ngramlab.engine.engine import Engine

        with Engine(limits) as engine:
            if is_piped:  # No later run could tell that it has the same text.
                engine.runner.cache.keep_nothing()
            corpus = engine.read(spec, seed, texts, models, inputs)
            refuse_changes()
            warn(corpus.all_warnings)
            yield engine, corpus, inputs
        stop_watching(inputs.files)  # The engine compared them as it closed.


@contextmanager
def pipes_as_files(paths: Sequence[Path], limits: Resources) -> Iterator[list[Path]]:
    """Yield the paths with `-` and other pipes replaced by files, which lie in the cache."""
    if not any(map(is_pipe, paths)):
        yield list(paths)
        return
    from ngramlab.runtime.cache import Cache

    cache = Cache(limits.cache_dir)
    # The copies are no finished entry, so the next run evicts any that a killed one has left.
    folder = cache.root / f"pipe-{uuid4().hex}"
    with cache.in_use(limits.cache_limit), copied_to(folder, paths) as files:
        yield files


def warn(texts: Iterable[str]) -> None:
    """Issue each distinct text as a Python warning."""
    for text in dict.fromkeys(texts):
        warnings.warn(text, stacklevel=1)
