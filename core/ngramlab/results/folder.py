"""The folder of a run's results, which the user may keep other files in.

`run.json` lists each file that the run wrote, with its checksum. The next run replaces only those
files, and only if they are unchanged.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ngramlab.errors import InputError
from ngramlab.io.checksums import checksum
from ngramlab.io.output import (
    check_writable,
    not_ours,
    refuse_inputs,
    replacing_files,
    visible_files,
)

RECORD = "run.json"
#: What a run writes, for the check that nothing of the user's is in the way.
RESERVED = (
    "report.html",
    "correlations.tsv",
    "samples.parquet",
    "spec.yaml",
    "documents.tsv",
    "words/",
    "words/part-00.parquet",
)


def read_record(file: Path) -> dict[str, Any] | None:
    """Return the record in this file, or ``None`` if it is none of ours."""
    with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        record = json.loads(file.read_bytes())
        if isinstance(record, dict) and "ngramlab" in record and "files" in record:
            return record
    return None


class ResultFolder:
    """A folder of results. Write them inside ``staging``, and end that block with ``publish``.

    ``reserved`` names what will be written: files, and folders (`a/`) that must hold no others.
    ``inputs`` holds the paths that the run reads, which the results must keep clear of.
    """

    def __init__(
        self, path: Path, reserved: Iterable[str], record: str = RECORD, inputs: object = ()
    ) -> None:
        self.path = path
        self._record = record
        self._reserved = (record, *reserved)
        self._inputs = inputs

    def check(self) -> list[Path]:
        """Refuse to replace inputs or the user's files, and return the earlier run's files."""
        record = read_record(self.path / self._record)
        checksums = record["files"] if record else {}
        listed = {self.path / name: sha for name, sha in checksums.items()}
        root = self.path.resolve()
        ours = [file for file in listed if file.is_file() and file.resolve().is_relative_to(root)]
        refuse_inputs([*(self.path / name for name in self._reserved), *ours], self._inputs)
        for file in ours:
            if checksum(file) != listed[file]:
                raise InputError(
                    "this was changed since ngramlab wrote it, and a run would replace it",
                    file=file,
                    fix="move it elsewhere, or choose another folder with -o.",
                )
        if record:
            ours.append(self.path / self._record)
        for name in self._reserved:
            place = self.path / name
            for file in visible_files(place) if name.endswith("/") and place.is_dir() else [place]:
                if file not in ours and (file.exists() or file.is_symlink()):
                    raise not_ours(file)
        for file in (self.path / self._record, *ours):
            check_writable(file)
        return ours

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """Yield an empty folder for the results. They take their place when the block ends."""
        with replacing_files(self.path, self.check, self._record) as self._staged:
            yield self._staged

    def publish(self, record: Mapping[str, Any]) -> None:
        """Complete the staged results with their record."""
        files = sorted(filter(Path.is_file, self._staged.rglob("*")))
        checksums = {file.relative_to(self._staged).as_posix(): checksum(file) for file in files}
        refuse_inputs([self.path / name for name in checksums], self._inputs)
        text = json.dumps({**record, "files": checksums}, indent=2, ensure_ascii=False, default=str)
        (self._staged / self._record).write_bytes(f"{text}\n".encode(errors="backslashreplace"))
