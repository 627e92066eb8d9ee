"""The keyword arguments that the API's functions share, and their validation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatch
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypedDict

from ngramlab.errors import InputError
from ngramlab.interfaces.component import Component, Settings
from ngramlab.resources import Resources
from ngramlab.spec.corpus import CorpusSpec
from ngramlab.spec.document import validated
from ngramlab.spec.model import Weighting
from ngramlab.spec.seed import Seed

File = str | PathLike[str]
Files = File | Iterable[File]
#: Each document is its text, or a list of its tokens.
Documents = Iterable[str] | Iterable[Sequence[str]]
#: A component's name, a mapping of ``type`` and its settings, or the component itself.
Choice = str | Mapping[str, Any] | Component
Limits = Resources | Mapping[str, Any] | None


class CorpusSettings(TypedDict, total=False):
    """The settings of a spec's `corpus`, and its `seed`."""

    reader: Choice
    language: Choice
    tokenizer: Choice
    lowercase: bool
    folds: int
    max_tokens: int
    seed: int


class ModelSettings(CorpusSettings, total=False):
    """Those, and the settings of a spec's model other than `smoothing`."""

    order: int
    weighting: Weighting
    min_count: int
    direction: Literal["forward", "backward"]
    measure: Literal["surprisal", "cch"]
    shuffled: bool
    held_out: int


class _Seeded(Settings):
    seed: Seed = 1


def as_resources(given: Limits) -> Resources:
    """Validate the resources, among them the ``NGRAMLAB_*`` variables that fill in the rest."""
    return given if isinstance(given, Resources) else validated(Resources, given or {})


def as_list(given: Any) -> list[Any]:
    """Let one path, name or component stand for a list of one."""
    return [given] if isinstance(given, str | PathLike | Mapping | Component) else list(given)


def take_corpus(paths: Files, settings: dict[str, Any]) -> tuple[CorpusSpec, int]:
    """Remove the corpus's settings and the seed from ``settings``, and return them validated."""
    listed = as_list(paths)
    for path in listed:
        if not isinstance(path, str | PathLike) or "\n" in str(path) or len(str(path)) > 4000:
            raise InputError("this is not a path", fix="pass text in memory as `documents=[...]`.")
    own = {key: settings.pop(key) for key in CorpusSpec.model_fields if key in settings}
    seed = validated(_Seeded, {"seed": settings.pop("seed", 1)}).seed
    return validated(CorpusSpec, {**own, "paths": listed}), seed


def checked_documents(documents: Documents | None, corpus: CorpusSpec) -> Iterator[Any] | None:
    """Keep paths and documents apart: neither is ever taken for the other."""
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
    return map(_document, documents)


def _document(given: Any) -> Any:
    if isinstance(given, PathLike | bytes | Mapping) or not isinstance(given, Iterable):
        raise InputError(
            f"a document is text or a list of tokens, but one is a {type(given).__name__}",
            fix="give files as paths and not as `documents`, and drop missing values.",
        )
    return given


def check_output(table: File, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, a table that cannot be written or that would replace an input."""
    from ngramlab.tables.writing import check_table_path

    check_table_path(path := Path(table))
    refuse_to_replace(path, inputs)


def refuse_among_inputs(output: File, paths: Iterable[Path]) -> None:
    """Refuse an output that the next run would find in the input's folders or by its globs."""
    if str(output) == "-":
        return
    target = Path(output).resolve()
    for given in paths:
        if given.exists():
            inside = given.is_dir() and target.is_relative_to(given.resolve())
        else:
            inside = any(_matches(place, given.resolve()) for place in (target, *target.parents))
        if inside:
            raise InputError(
                f"the output would lie within the input {given}, and be read as part of it",
                file=output,
                fix="put the output in another folder.",
            )


def _matches(place: Path, glob: Path) -> bool:
    if "**" not in glob.parts:
        return place.match(str(glob))
    return fnmatch(place.as_posix(), glob.as_posix().replace("**/", "*"))


def refuse_to_replace(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and any(file.exists() and output.samefile(file) for file in inputs):
        raise InputError("this is also an input", file=output, fix="give the output another name.")
