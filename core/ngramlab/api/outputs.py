"""Keeps a function's output away from its inputs."""

from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from ngramlab.api.settings import File
from ngramlab.errors import InputError
from ngramlab.tables.writing import check_table_path


def check_output(table: File, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, a table that cannot be written or that would replace an input."""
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
