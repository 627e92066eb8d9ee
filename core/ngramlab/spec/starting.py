"""Specs to start from, with the schema beside them for editors."""

from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from ngramlab.errors import InputError
from ngramlab.io.output import OutputKind, check_output, replacing
from ngramlab.spec.schema import TITLE, schema_text

SCHEMA_FILE = "ngramlab.schema.json"
_SCHEMA = OutputKind(
    "ngramlab's schema", lambda file: f'"title": "{TITLE}"'.encode() in file.read_bytes()
)


def write_schema(file: Path) -> None:
    """Write the spec's JSON Schema."""
    _write(file, _SCHEMA, schema_text().encode())


def write_template(name: str, file: Path) -> None:
    """Write a template, unless that would replace the user's own work."""
    template = (files(__package__) / "templates" / f"{name}.yaml").read_text(encoding="utf-8")
    text = f"# yaml-language-server: $schema={SCHEMA_FILE}\n{template}".encode()
    _write(
        file, OutputKind("the unedited template", lambda other: other.read_bytes() == text), text
    )
    with suppress(InputError):  # Only editors use it, so another file may keep its name.
        write_schema(file.with_name(SCHEMA_FILE))


def _write(file: Path, kind: OutputKind, content: bytes) -> None:
    check_output(file, kind)
    with replacing(file) as draft:
        draft.write_bytes(content)
