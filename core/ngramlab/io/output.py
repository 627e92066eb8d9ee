"""Decides whether an output may be overwritten, and replaces files and folders safely.

``check_output`` holds the rule, which every command applies before it does any work:

1. An output is no input, and does not lie where an input's folder or glob would find it.
2. It replaces only an earlier output of the same kind, and nothing that is write-protected.

``replacing`` and ``replacing_files`` then write it. A failure leaves the earlier output whole,
and a success keeps its permissions.
"""

import os
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from ngramlab.errors import InputError
from ngramlab.io.changes import refuse_changes
from ngramlab.io.names import is_hidden
from ngramlab.io.sources import identity, paths_in, would_find

STANDARD_OUTPUT = "-"
_UNFINISHED = ".ngramlab-unfinished"


@dataclass(frozen=True)
class OutputKind:
    """A kind of output, such as a model, and how to recognise an earlier one."""

    #: With its article, for messages: "a model".
    name: str
    #: Tells whether an existing file or folder is of this kind. Without it, none is replaced.
    recognises: Callable[[Path], bool] | None = None
    #: For a folder, the names of typical files in it, against which the inputs' globs are tried.
    files: tuple[str, ...] = ()


def check_output(output: str | os.PathLike[str], kind: OutputKind, inputs: object = ()) -> None:
    """Raise ``InputError`` unless an output of this kind may be written here. Creates nothing.

    ``inputs`` is anything that holds the command's input paths, as ``paths_in`` finds them.
    """
    if str(output) == STANDARD_OUTPUT and not kind.files:
        return
    path = Path(output)
    present = visible_files(path) if kind.files else []
    files = [*(path / name for name in kind.files), *present] or [path]
    refuse_inputs(files, inputs)
    if kind.files:
        occupied = bool(present) or (path.exists() and not path.is_dir())
    else:
        occupied = path.is_file() and path.stat().st_size > 0
    if occupied and not (kind.recognises and kind.recognises(path)):
        if not kind.recognises:
            what = "not empty"
        elif kind.files:
            what = f"neither an empty folder nor {kind.name}"
        else:
            what = f"not {kind.name}"
        raise InputError(
            f"this exists already and is {what}, so it is not replaced",
            file=path,
            fix="give -o another name, or remove this yourself if you no longer need it.",
        )
    for file in files:
        check_writable(file)


def refuse_inputs(files: Sequence[Path], inputs: object) -> None:
    """Refuse to write files that are inputs, or that the next run would take for inputs."""
    existing = {identity(file): file for file in files if file.exists()}
    for given in dict.fromkeys(paths_in(inputs)):
        if given.is_file():
            if existing and (file := existing.get(identity(given))):
                fix = "give the output another name with -o."
                raise InputError("this is also an input", file=file, fix=fix)
        elif file := next((file for file in files if would_find(given, file)), None):
            raise InputError(
                f"the output would lie within the input {given}, and be read as part of it",
                file=file,
                fix="put the output elsewhere with -o, or name the input more narrowly.",
            )


def visible_files(folder: Path) -> list[Path]:
    """List a folder without what file managers leave in it. It need not exist."""
    return sorted(f for f in folder.iterdir() if not is_hidden(f.name)) if folder.is_dir() else []


def check_writable(path: Path | str) -> None:
    """Raise ``InputError`` now if a file could not be written there later. Creates nothing."""
    target = Path(os.path.realpath(path))
    folder = next(parent for parent in (*target.parents, target) if os.path.lexists(parent))
    if str(Path(path).parent) == STANDARD_OUTPUT:
        cause, path = "a folder cannot go to standard output", STANDARD_OUTPUT
    elif not folder.is_dir():
        cause = f"{folder} is a file, so nothing can be written inside it"
    elif _is_protected(folder) or not os.access(folder, os.X_OK):
        cause = f"you may not write in the folder {folder}, which is write-protected"
    elif target.exists() and not target.is_file():
        cause = "this is a folder" if target.is_dir() else "this is not an ordinary file"
    elif target.exists() and _is_protected(target):
        cause = "this file is write-protected"
    else:
        return
    raise InputError(cause, file=path, fix="choose another name for the output.")


def _is_protected(path: Path) -> bool:
    # The superuser may write anywhere, so the mode is checked too. On Windows, a folder's
    # read-only mark does not protect it.
    marked = not path.stat().st_mode & 0o222 and (os.name == "posix" or path.is_file())
    return marked or not os.access(path, os.W_OK)


@contextmanager
def replacing(path: Path | str) -> Iterator[Path]:
    """Yield a path to write to. Its file takes the place of ``path`` only if all goes well.

    It has the same name, in a private folder beside the target. Missing folders are created.
    """
    check_writable(path)
    target = Path(os.path.realpath(path))  # A link stays a link.
    drafts = target.with_name(f"{_UNFINISHED}-{uuid4().hex[:12]}")
    try:
        _make_private(drafts)
        yield (draft := drafts / Path(path).name)
        refuse_changes([Path(path), target])
        _copy_permissions(target, draft)
        _move(draft, target)
    except OSError as error:
        error.filename = error.filename or str(path)  # A failed write does not say where it was.
        raise
    finally:
        remove(drafts)


@contextmanager
def replacing_files(
    folder: Path, earlier: Callable[[], list[Path]], index: str = ""
) -> Iterator[Path]:
    """Yield an empty folder to fill. If all goes well, its files move into ``folder``.

    They replace the files that ``earlier`` lists; it is called before and after the work, and may
    refuse. Other files stay. ``index`` names the file that lists the rest: the old one leaves last
    and the new one arrives first, so even a killed run leaves no file that is not listed.
    """
    from filelock import FileLock, Timeout

    earlier()
    created = [place for place in (folder, *folder.absolute().parents) if not place.exists()]
    unfinished = folder / _UNFINISHED
    _make_private(unfinished)
    new, old, lock = unfinished / "new", unfinished / "old", FileLock(unfinished / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        cause, fix = "another run is writing here", "wait, or choose another folder with -o."
        raise InputError(cause, file=folder, fix=fix) from None
    try:
        for place in (new, old):
            remove(place)  # A killed run leaves them behind.
            place.mkdir()
        yield new
        _exchange(folder, sorted(earlier(), key=lambda file: file.name == index), index)
    finally:
        lock.release()
        remove(unfinished)
        _remove_if_empty(created)


def replacing_folder(
    folder: Path, kind: OutputKind, index: str = ""
) -> AbstractContextManager[Path]:
    """Do as ``replacing_files``, for a folder that holds nothing but an output of this kind."""

    def earlier() -> list[Path]:
        check_output(folder, kind)
        return visible_files(folder)

    return replacing_files(folder, earlier, index)


def _exchange(folder: Path, earlier: list[Path], index: str) -> None:
    """Move the earlier files out and the new ones in. On any failure, move them all back."""
    new, old = folder / _UNFINISHED / "new", folder / _UNFINISHED / "old"
    drafts = sorted(filter(Path.is_file, new.rglob("*")), key=lambda f: (f.name != index, f))
    arrivals = [(draft, folder / draft.relative_to(new)) for draft in drafts]
    refuse_changes(earlier)
    for draft, target in arrivals:
        if target not in earlier and os.path.lexists(target):
            raise not_ours(target)
        if earlier:  # A file that is new this time is as private as the earlier output was.
            _copy_permissions(target if target in earlier else earlier[-1], draft)
    with ExitStack() as undo:
        for source, target in [*((f, old / str(i)) for i, f in enumerate(earlier)), *arrivals]:
            target.parent.mkdir(parents=True, exist_ok=True)
            _move(source, target)
            undo.callback(target.replace, source)
        undo.pop_all()
    _remove_if_empty({file.parent for file in earlier})


def not_ours(file: Path) -> InputError:
    """Make the error for a user's file that stands where a result would go."""
    cause = "the results would go here, but ngramlab did not write this"
    return InputError(cause, file=file, fix="move it elsewhere, or choose another folder with -o.")


def _move(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except PermissionError as error:  # As on Windows, for a file that is open or mapped.
        raise InputError(
            f"this cannot be replaced ({error.strerror})",
            file=source if _UNFINISHED in target.parts else target,
            fix="close the program or model that has it open, or give -o another name.",
        ) from error


def _make_private(folder: Path) -> None:
    # Not mkdir's own mode: on Windows, files would keep it when they move out.
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # Some file systems have no permissions.
        folder.chmod(stat.S_IMODE(folder.stat().st_mode) & ~0o077)


def _copy_permissions(earlier: Path, draft: Path) -> None:
    if not earlier.exists():
        return
    if os.name == "posix":
        status = earlier.stat()
        for owner in (-1, status.st_uid):  # A user may keep the group, and only root the owner.
            with suppress(OSError):
                os.chown(draft, owner, status.st_gid)
    shutil.copymode(earlier, draft)


def remove(path: Path) -> None:
    """Remove a file or folder of our own, as far as it can be removed."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
