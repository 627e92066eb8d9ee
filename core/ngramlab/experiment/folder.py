"""A run's folder: replaced as a whole or not at all, and never at the cost of another's files.

`run.json` lists each file that we wrote with its checksum. Only those files, unchanged, are ours.
"""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ngramlab.errors import InputError
from ngramlab.files.names import is_hidden
from ngramlab.files.output import check_writable

RECORD = "run.json"
_UNFINISHED = ".ngramlab-unfinished"
_ELSEWHERE = "move it elsewhere, or choose another folder with -o."


def checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def read_record(file: Path) -> dict[str, Any] | None:
    """Return the record in this file, or ``None`` if it is none of ours."""
    with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        record = json.loads(file.read_bytes())
        if isinstance(record, dict) and "ngramlab" in record and "files" in record:
            return record
    return None


class ResultFolder:
    """``reserved`` names what will be written: files, and folders (`a/`) that must be all ours."""

    def __init__(self, path: Path, reserved: Iterable[str], record: str = RECORD) -> None:
        self.path = path
        self._record = record
        self._reserved = tuple(reserved)

    def check(self) -> list[Path]:
        """Refuse to replace what we did not write; return the files of the earlier run."""
        check_writable(self.path / self._record)
        record = read_record(self.path / self._record)
        ours = [self.path / self._record] if record else []
        for name, written in (record["files"] if record else {}).items():
            file = self.path / name
            if file.is_file() and file.resolve().is_relative_to(self.path.resolve()):
                if checksum(file) != written:
                    cause = "this was changed since ngramlab wrote it, and a run would replace it"
                    raise InputError(cause, file=file, fix=_ELSEWHERE)
                ours.append(file)
        for name in (self._record, *self._reserved):
            place = self.path / name
            is_folder = name.endswith("/") and place.is_dir()
            shown = [p for p in place.iterdir() if not is_hidden(p.name)] if is_folder else [place]
            self._refuse_any(file for file in shown if file not in ours)
        return ours

    def _refuse_any(self, files: Iterable[Path]) -> None:
        for file in files:
            if file.exists() or file.is_symlink():
                cause = "the results would go here, but ngramlab did not write this"
                raise InputError(cause, file=file, fix=_ELSEWHERE)

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """Yield an empty folder in which to write the results, for ``publish``."""
        from filelock import FileLock, Timeout

        self.check()
        created = [p for p in (self.path, *self.path.absolute().parents) if not p.exists()]
        unfinished = self.path / _UNFINISHED
        unfinished.mkdir(parents=True, exist_ok=True)
        lock = FileLock(unfinished / "lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            cause, fix = "another run is writing here", "wait, or choose another folder with -o."
            raise InputError(cause, file=self.path, fix=fix) from None
        try:
            for name in ("new", "old"):  # A run that was killed leaves them behind.
                shutil.rmtree(unfinished / name, ignore_errors=True)
                (unfinished / name).mkdir()
            yield unfinished / "new"
        finally:
            lock.release()
            shutil.rmtree(unfinished, ignore_errors=True)
            _remove_if_empty(created)

    def publish(self, record: Mapping[str, Any]) -> None:
        """Put the staged files in place of the earlier run's; on any failure, put those back."""
        new, old = self.path / _UNFINISHED / "new", self.path / _UNFINISHED / "old"
        names = sorted(f.relative_to(new).as_posix() for f in new.rglob("*") if f.is_file())
        listed = {**record, "files": {name: checksum(new / name) for name in names}}
        text = json.dumps(listed, indent=2, ensure_ascii=False, default=str) + "\n"
        (new / self._record).write_bytes(text.encode(errors="backslashreplace"))
        earlier = self.check()
        self._refuse_any(self.path / name for name in names if self.path / name not in earlier)
        # The old record leaves last and the new one comes first, so that even a killed run leaves
        # no file that its record does not list.
        moves = [(file, old / str(number)) for number, file in enumerate(reversed(earlier))]
        moves += [(new / name, self.path / name) for name in (self._record, *names)]
        with ExitStack() as undo:
            for source, target in moves:
                target.parent.mkdir(parents=True, exist_ok=True)
                source.replace(target)
                undo.callback(target.replace, source)
            undo.pop_all()
        _remove_if_empty({file.parent for file in earlier})


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
