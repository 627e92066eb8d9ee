"""Writes a new plugin package from the templates: those for all kinds, and those for its own."""

import re
from importlib.util import find_spec
from pathlib import Path

from ngramlab.errors import InputError

KINDS = (
    "predictor",
    "analysis",
    "smoother",
    "language",
    "tokenizer",
    "reader",
    "lexicon",
    "filter",
    "outcome",
    "executor",
)
#: The kind of component that each template makes.
TEMPLATES = {**{kind: kind for kind in KINDS}, "language-model": "predictor"}
_FOLDER = Path(__file__).with_name("templates")
_NAME = r"(?!(true|false|null)$)(?=.{1,40}$)[a-z][a-z0-9]*(-[a-z0-9]+)*"


def write_package(kind: str, name: str, folder: Path | None = None) -> list[Path]:
    """Write the package into a new or empty folder, and return its files."""
    from ngramlab.io.output import OutputKind, replacing_folder  # `--help` imports this module.

    module = f"ngramlab_{name.replace('-', '_')}"
    _check_name(TEMPLATES[kind], name, module)
    folder = folder or Path(f"ngramlab-{name}")
    texts = _rendered(kind, name, module)
    with replacing_folder(folder, OutputKind("a plugin's package", files=tuple(texts))) as draft:
        for path, text in texts.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_bytes(text.encode())
    return [folder / path for path in texts]


def _check_name(kind: str, name: str, module: str) -> None:
    from ngramlab.plugin.registry import installed

    if not re.fullmatch(_NAME, name):
        fix = "use up to 40 of a to z, digits and single hyphens, with a letter first: my-idea."
        raise InputError(f"`{name}` cannot name both a package and a component", fix=fix)
    if taken := installed().names(kind).get(name):
        cause = f"the {kind} `{name}` exists already, in {installed().origin(taken)}"
        raise InputError(cause, fix="choose another name.")
    # A folder in the working directory is found too, but as a namespace without an origin.
    if (found := find_spec(module)) and found.origin:
        raise InputError(f"a package `{module}` is installed already", fix="choose another name.")


def _rendered(kind: str, name: str, module: str) -> dict[str, str]:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([_FOLDER / kind, _FOLDER]),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    cls = f"{name}-{kind}".title().replace("-", "")
    paths = {
        "README.md": "README.md",
        "pyproject.toml": "pyproject.toml",
        "experiment.yaml": "experiment.yaml",
        "component.py": f"src/{module}/__init__.py",
        "test.py": f"tests/test_{module}.py",
    }
    if has_sample := (_FOLDER / kind / "sample.txt.jinja").exists():
        paths["sample.txt"] = "tests/sample.txt"
    values = {"kind": kind, "name": name, "module": module, "cls": cls, "has_sample": has_sample}
    return {
        path: templates.get_template(f"{template}.jinja").render(values)
        for template, path in paths.items()
    }
