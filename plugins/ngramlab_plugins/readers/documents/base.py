"""Base classes and helpers for the readers of documents."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, ClassVar

from pydantic import Field
from pydantic_core import to_jsonable_python

import ngramlab
from ngramlab import Encoding, select_files
from ngramlab.lazy import np
from ngramlab.native.strings import as_strings


class FileReader(ngramlab.Reader):
    """The base of readers of files. It leaves out a folder's other files, such as a README."""

    #: Endings that files of this format often have, but that choose another reader by default.
    shared_suffixes: ClassVar[tuple[str, ...]] = ()

    def select(self, sources: list[ngramlab.Source]) -> list[ngramlab.Source]:
        return select_files(sources, self.suffixes + self.shared_suffixes)

    def changed(self, **settings: object) -> ngramlab.Setting:
        """Name this reader with some settings changed, for advice. ``None`` leaves one out."""
        own = {
            field.alias or name: value
            for name, field in type(self).model_fields.items()
            if (value := getattr(self, name)) != field.get_default(call_default_factory=True)
        }
        stated = to_jsonable_python({"type": self.name} | own | settings, exclude_none=True)
        return ngramlab.Setting(
            "reader", {name: _in_yaml(value) for name, value in stated.items() if value is not None}
        )

    def advice(self, template: str, **settings: object) -> ngramlab.Advice:
        """Make a fix in which ``{}`` stands for this reader with some settings changed."""
        return ngramlab.Advice(template, self.changed(**settings))


def _in_yaml(value: Any) -> str:
    """Write a value on one line, with quotation marks only where they are needed."""
    if isinstance(value, list):
        return f"[{', '.join(map(_in_yaml, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_in_yaml(k)}: {_in_yaml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, str) and re.fullmatch(r"(?i)(?!(true|false|null)$)[a-z][\w.-]*", value):
        return value
    return json.dumps(value, ensure_ascii=False)


class EncodedReader(FileReader):
    """The base of readers of text formats. It gives them the `encoding` setting."""

    encoding: Encoding | None = Field(
        default=None,
        description="The encoding of the files that are not UTF-8 and have no byte-order mark, "
        "such as cp1252. Default: all must be UTF-8.",
    )


def texts_of(documents: list[bytes], ids: Sequence[str | None] | None = None) -> ngramlab.Texts:
    """Make a batch of whole documents that are UTF-8 already."""
    lengths = np.fromiter(map(len, documents), np.int64, len(documents))
    named = None if ids is None else as_strings(ids)
    return ngramlab.Texts(b"".join(documents), lengths.cumsum(), named)
