"""Specs to start from, with the schema beside them for editors."""

from importlib.resources import files
from pathlib import Path

from ngramlab.errors import InputError
from ngramlab.files.output import replacing
from ngramlab.spec.schema import TITLE, schema_text

SCHEMA_FILE = "ngramlab.schema.json"


def write_text(file: Path, text: str) -> None:
    with replacing(file) as draft:
        draft.write_bytes(text.encode())


def write_template(name: str, file: Path) -> None:
    """Write a template, unless that would replace the user's own work."""
    template = (files(__package__) / "templates" / f"{name}.yaml").read_text(encoding="utf-8")
    text = f"# yaml-language-server: $schema={SCHEMA_FILE}\n{template}"
    if file.is_file() and file.read_bytes() != text.encode():
        fix = "run it with `ngramlab run`, or choose another place with -o."
        raise InputError("a different spec is here already", file=file, fix=fix)
    write_text(file, text)
    schema = file.with_name(SCHEMA_FILE)
    if not schema.exists() or f'"title": "{TITLE}"'.encode() in schema.read_bytes():
        write_text(schema, schema_text())
