"""The keyword arguments that the API's functions share, and their validation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

from ngramlab.errors import InputError
from ngramlab.io.pipes import is_pipe
from ngramlab.plugin.component import Component
from ngramlab.plugin.ngram_settings import Weighting
from ngramlab.settings import Settings
from ngramlab.spec.corpus import CorpusSpec
from ngramlab.spec.document import validated
from ngramlab.spec.seed import Seed

if TYPE_CHECKING:
    from ngramlab.resources import Resources

File = str | PathLike[str]
Files = File | Iterable[File]
#: Each document is its text, or a list of its tokens.
Documents = Iterable[str] | Iterable[Sequence[str]]
#: A component's name, a mapping of ``type`` and its settings, or the component itself.
Choice = str | Mapping[str, Any] | Component
#: The argument ``resources``: limits on memory, workers and the cache.
Limits: TypeAlias = "Resources | Mapping[str, Any] | None"


class CorpusSettings(TypedDict, total=False):
    """The settings of a spec's `corpus`, and its `seed`."""

    reader: Choice
    language: Choice
    tokenizer: Choice
    lowercase: bool
    unit: str
    folds: int
    max_tokens: int
    seed: int


class ModelSettings(CorpusSettings, total=False):
    """The settings of a corpus, and those of a spec's model other than `smoothing`."""

    order: int
    weighting: Weighting
    min_count: int
    direction: Literal["forward", "backward"]
    measure: Literal["surprisal", "cch"]
    shuffled: bool
    held_out: int
    cross_validated: bool


class TextSettings(TypedDict, total=False):
    """Settings that replace a model's own rules for cutting text into words."""

    language: Choice
    tokenizer: Choice
    lowercase: bool
    unit: str


class TableAnalysisSettings(TypedDict, total=False):
    """The settings that ``correlate`` and ``regress`` share. The last five describe the file."""

    level: float
    seed: int
    language: Choice
    encoding: str
    separator: str
    decimal: str
    quoting: bool
    sheet: str


class _Seeded(Settings):
    """The argument `seed`, validated."""

    seed: Seed = 1


def refuse_unknown_settings(function: str, given: Mapping[str, Any], known: type) -> None:
    """Raise ``InputError`` for a keyword argument that is not a key of the TypedDict ``known``."""
    if unknown := given.keys() - known.__annotations__.keys():
        raise InputError(f"`{function}` has no setting `{min(unknown)}`")


def as_resources(given: Limits) -> Resources:
    """Validate the argument ``resources``. The ``NGRAMLAB_*`` variables fill in what it lacks."""
    from ngramlab.resources import Resources

    return given if isinstance(given, Resources) else validated(Resources, given or {})


def as_list(given: Any) -> list[Any]:
    """Return an argument as a list. A single path, name or component becomes a list of one."""
    return [given] if isinstance(given, str | PathLike | Mapping | Component) else list(given)


def paths_among(*arguments: object) -> list[Path]:
    """Return the arguments that are paths, leaving out tables and models that are in memory."""
    return [Path(one) for one in arguments if isinstance(one, str | PathLike)]


def take_corpus(paths: Files, settings: dict[str, Any]) -> tuple[CorpusSpec, int]:
    """Remove the corpus's settings and the seed from ``settings``, and return them validated."""
    listed = as_list(paths)
    for path in listed:
        if not isinstance(path, str | PathLike) or "\n" in str(path) or len(str(path)) > 4000:
            raise InputError("this is not a path", fix="pass text in memory as `documents=[...]`.")
    own = {key: settings.pop(key) for key in CorpusSpec.model_fields if key in settings}
    seed = validated(_Seeded, {"seed": settings.pop("seed", 1)}).seed
    spec = validated(CorpusSpec, {**own, "paths": [path for path in listed if not is_pipe(path)]})
    files = iter(spec.paths)
    # A spec has only files. `open_corpus` makes files of the pipes.
    found = tuple(Path(path) if is_pipe(path) else next(files) for path in listed)
    return spec.model_copy(update={"paths": found}), seed


def checked_documents(documents: Documents | None, corpus: CorpusSpec) -> Iterator[Any] | None:
    """Check the argument ``documents``, so that a path is never counted as if it were text."""
    if documents is None:
        return None
    if isinstance(documents, str | bytes | PathLike | Mapping) or hasattr(documents, "columns"):
        raise InputError(
            f"`documents` must be a list of documents, not a {type(documents).__name__}",
            fix="write documents=[text], or give one column of a table. Files are given as paths.",
        )
    if corpus.paths or corpus.reader:
        raise InputError(
            "`documents` are given as well as paths or a reader", fix="give one or the other."
        )
    return map(_checked_document, documents)


def _checked_document(given: Any) -> Any:
    if isinstance(given, PathLike | bytes | Mapping) or not isinstance(given, Iterable):
        raise InputError(
            f"a document is text or a list of tokens, but one is a {type(given).__name__}",
            fix="give files as paths and not as `documents`, and drop missing values.",
        )
    return given
