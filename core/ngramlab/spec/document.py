"""Settings as the user gave them, from a file or from Python, and their validation."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from ngramlab.errors import InputError

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

    from ngramlab.spec.yaml_text import Place

Model = TypeVar("Model", bound=BaseModel)

#: A whole number with its thousands set apart, such as 12,500.
GROUPED_DIGITS = r"^[1-9][0-9]{0,2}([,_' \u00a0\u202f][0-9]{3})+$"
_WANTS_LIST = ("tuple_type", "list_type", "set_type", "frozen_set_type")


@dataclass(frozen=True)
class SettingsDocument:
    """Settings before validation, with their file and line numbers if they came from a file.

    It is a document in YAML's sense, and has nothing to do with a corpus's documents.
    """

    data: Any
    file: Path | None = None
    text: str = ""
    lines: Mapping[Place, int] = field(default_factory=dict)
    #: The text of each single value as it was typed: `1.10`, where ``data`` has the number 1.1.
    typed: Mapping[Place, str] = field(default_factory=dict)

    def validate(self, model: type[Model]) -> Model:
        """Return the data as a model, or raise the ``InputError`` for the first fault.

        Refused values that have a clear meaning, such as one path in place of a list, are
        rewritten, and the data are validated again.
        """
        data = self.data
        context = {"folder": self.file.parent} if self.file else {}
        while True:
            try:
                return model.model_validate(data, context=context)
            except ValidationError as error:
                faults = [(fault, *_follow(data, fault["loc"])) for fault in error.errors()]
            except OSError as error:
                cause = f"`{str(error.filename)[-80:]}` cannot be a path: {error.strerror}"
                raise self.error((), cause, "give the path of a file or folder.") from None
            before = data
            last_at_place = {place: (fault, value) for fault, place, value in faults}
            for place, (fault, value) in last_at_place.items():
                meant = self._meant(fault, place, value)
                if meant is not value and _follow(data, place)[1] is value:
                    data = _replaced(data, place, meant)
            if data is before:
                from ngramlab.spec.messages import describe

                # A misspelt key is also a missing one, and the spelling is the better clue.
                fault, place, _ = min(faults, key=lambda f: f[0]["type"] != "extra_forbidden")
                raise self.error(*describe(fault, place, model, data))

    def _meant(self, fault: ErrorDetails, place: Place, value: Any) -> Any:
        """Return what a refused value must have meant, or the value itself if that is unclear."""
        kind = fault["type"]
        if value is None or (value is not fault["input"] and value != fault["input"]):
            return value
        if kind in _WANTS_LIST and not isinstance(value, list | tuple):
            return [value]
        if kind in ("string_type", "path_type") and isinstance(value, int | float):
            return self.typed.get(place, value)
        if kind == "int_parsing" and re.fullmatch(GROUPED_DIGITS, str(value)):
            return int(re.sub(r"\D", "", value))
        if isinstance(value, str) and fault["msg"].startswith("there is no file"):
            return self._path_meant(place, value)
        return value

    def _path_meant(self, place: Place, missing: str) -> str:
        """Find a path that was typed on Windows, or whose accents macOS has decomposed."""
        slashed = re.sub(r"\\+", "/", self.typed.get(place, missing))
        folder = self.file.parent if self.file else Path()
        for form in ("NFC", "NFD"):
            path = unicodedata.normalize(form, slashed)
            if path != missing and (os.path.exists(folder / path) or glob(path, root_dir=folder)):  # noqa: PTH110, PTH207
                return path
        return missing

    def error(self, place: Place, cause: str, fix: str | None = None) -> InputError:
        """Make an error that shows the line of this place, or of the nearest one around it."""
        around = (place[:length] for length in range(len(place), 0, -1))
        line = next((self.lines[known] for known in around if known in self.lines), None)
        excerpt = None if line is None else self.text.split("\n")[line - 1]
        return InputError(cause, file=self.file, line=line, excerpt=excerpt, fix=fix)

    @contextmanager
    def locating(self, *place: str | int) -> Iterator[None]:
        """Point at this place in any ``InputError`` that names no file of its own."""
        try:
            yield
        except InputError as error:
            if error.file is not None:
                raise
            raise self.error(place, error.cause, error.fix) from error


def validated(model: type[Model], settings: Mapping[str, Any]) -> Model:
    """Validate flags or keyword arguments, with the messages that a spec would get."""
    return SettingsDocument(dict(settings)).validate(model)


def _follow(data: Any, steps: Place) -> tuple[Place, Any]:
    """Follow pydantic's location of a fault into the data, and return the place and its value.

    Steps that are not in the data, such as the labels of a union's members, are skipped.
    """
    place: list[str | int] = []
    for step in steps:
        listed = isinstance(data, list | tuple) and isinstance(step, int) and step < len(data)
        if listed or (isinstance(data, Mapping) and step in data):
            place.append(step)
            data = data[step]
    return tuple(place), data


def _replaced(data: Any, place: Place, value: Any) -> Any:
    if not place:
        return value
    copy: Any = dict(data) if isinstance(data, Mapping) else list(data)
    copy[place[0]] = _replaced(data[place[0]], place[1:], value)
    return copy
