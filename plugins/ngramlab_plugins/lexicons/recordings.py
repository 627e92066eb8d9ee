"""The base of lexicons that are read from an annotation file for each recording."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from pydantic import Field, field_validator

import ngramlab
from ngramlab import Encoding, progress
from ngramlab_plugins.lexicons.entries import MinTokens


def is_noise(label: str) -> bool:
    """Tell pauses and noises, which are empty or in angle brackets, from words."""
    return not label or (label[0] == "<" and label[-1] == ">")


def lines_of(text: str) -> list[str]:
    """Split text at line ends. ``splitlines`` would also cut at U+0085 and U+2028."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


class Recordings(ngramlab.SpeechLexicon):
    """The base of lexicons that average over the words spoken in many recordings."""

    #: The ending of the format's files, which picks them from among the audio and the rest.
    suffix: ClassVar[str]
    paths: tuple[ngramlab.InputPath, ...] = Field(
        min_length=1, description="Files, folders, globs or archives."
    )
    encoding: Encoding | None = Field(
        default=None, description="Default: Unicode, or else the language's old code page."
    )
    min_tokens: MinTokens = 1

    @field_validator("paths", mode="before")
    @classmethod
    def _allow_one_path(cls, paths: Any) -> Any:
        return paths if isinstance(paths, list | tuple) else [paths]

    @property
    def place(self) -> str:
        """The paths, as an error message names them."""
        return ", ".join(map(str, self.paths))

    def texts(self, language: ngramlab.Language) -> Iterator[tuple[ngramlab.Source, str]]:
        """Yield each file of the format with its decoded text."""
        from ngramlab.io.tables import read_whole_text

        # Files from CD-ROMs may end in a version number, as in `a.par,2`.
        ending = re.compile(rf"{re.escape(self.suffix)}([,;]\d+)?$", re.IGNORECASE)
        found = ngramlab.find_sources(self.paths)
        sources = [source for source in found if source.named or ending.search(source.name)]
        for path in self.paths:
            if path.exists() and not any(source.path.is_relative_to(path) for source in sources):
                fix = "correct the path; files with another ending must be listed one by one."
                raise ngramlab.InputError(f"no file here ends in {self.suffix}", file=path, fix=fix)
        with progress.stage(f"Reading {self.suffix} files", len(sources)) as advance:
            for source in sources:
                yield source, read_whole_text(source, language.code_page, self.encoding)
                advance(1)
