"""Loads a spec as the user gave it, and validates it."""

import io
import re
import unicodedata
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from ngramlab.errors import InputError
from ngramlab.io.sources import Source
from ngramlab.plugin.language import Language
from ngramlab.plugin.registry import installed
from ngramlab.spec.document import SettingsDocument
from ngramlab.spec.experiment import Spec
from ngramlab.spec.yaml_text import parse_yaml

MAX_SPEC_BYTES = 1_000_000
SpecSource = str | PathLike[str] | Mapping[str, Any] | Spec


def load_spec(source: SpecSource) -> tuple[Spec, SettingsDocument]:
    """Validate a YAML file or a mapping. The document points later errors to their lines."""
    if isinstance(source, Spec):
        return source, SettingsDocument({})
    document = (
        SettingsDocument(dict(source)) if isinstance(source, Mapping) else _read(Path(source))
    )
    return document.validate(Spec), document


def _read(file: Path) -> SettingsDocument:
    if "\n" in str(file) or not file.is_file():
        fix = "give the path of a YAML file; `ngramlab init` writes one."
        raise InputError("there is no such spec file", file=str(file).split("\n")[0], fix=fix)
    if (size := file.stat().st_size) > MAX_SPEC_BYTES:
        fix = "give the YAML file, and in it name the corpus by its folder or a glob."
        raise InputError(f"a spec has at most {MAX_SPEC_BYTES:,} bytes", file=file, fix=fix)
    data = file.read_bytes()
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:  # Only then is the tables' decoder worth its import.
        from ngramlab.io.tables import read_whole_text

        text = read_whole_text(Source(file, size), _code_page(data))
    text = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text))
    parsed = parse_yaml(text, file)
    named = {"name": file.stem} | parsed.data if isinstance(parsed.data, dict) else parsed.data
    return SettingsDocument(named, file, text, parsed.lines, parsed.typed)


def _code_page(spec: bytes) -> str:
    """Return the old encoding of the spec's own language, in which Notepad may have saved it."""
    named = re.search(rb"(?m)^[^#\n]*?language:[ \t\"']*([\w-]+)", spec)
    language = installed().names("language").get(named[1].decode()) if named else None
    return str(getattr(language, "code_page", Language.code_page))


def as_yaml(data: Mapping[str, Any]) -> str:
    text = io.StringIO()
    YAML().dump(data, text)
    return text.getvalue()
