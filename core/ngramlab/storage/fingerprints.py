"""Digests that change whenever a result could: with an input, a setting or any code."""

import hashlib
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any
from uuid import uuid4

from pydantic import BaseModel

from ngramlab.files.sources import find_sources

#: Libraries whose release may change which tokens a text has, or how they are shuffled.
_LIBRARIES = ("lxml", "numpy", "pyarrow", "pythonbible", "regex", "spacy")
_SITE_FOLDERS = ("site-packages", "dist-packages")
_run: ContextVar[str] = ContextVar("run", default="")


@contextmanager
def new_run() -> Iterator[None]:
    """Begin a stretch of time in which plugins that are not installed are taken not to change."""
    token = _run.set(uuid4().hex)
    try:
        yield
    finally:
        _run.reset(token)


def digest(*parts: Any) -> str:
    """Digest plain values, paths, settings and components, together with ngramlab's own code."""
    described = (_environment(), _describe(parts))
    return hashlib.blake2b(repr(described).encode(), digest_size=16).hexdigest()


def file_state(path: Path) -> tuple[str, int, int, int]:
    # Tools that restore a file's modification time cannot restore its change time.
    state = path.stat()
    return str(path), state.st_size, state.st_mtime_ns, state.st_ctime_ns


def _describe(value: Any) -> Any:
    if isinstance(value, BaseModel):
        fields = {name: getattr(value, name) for name in type(value).model_fields}
        return [_code(base) for base in type(value).__mro__], _describe(fields)
    if isinstance(value, Path):
        files = [value] if value.is_file() else [s.path for s in find_sources([value])]
        return [file_state(file) for file in files]
    if isinstance(value, dict):
        return [(key, _describe(item)) for key, item in value.items()]
    if isinstance(value, set | frozenset):
        return sorted(repr(_describe(item)) for item in value)
    return [_describe(item) for item in value] if isinstance(value, list | tuple) else value


def _code(cls: type) -> object:
    package = cls.__module__.partition(".")[0]
    if package in {"ngramlab", "pydantic", *sys.stdlib_module_names}:
        return cls.__qualname__
    module = sys.modules.get(package)
    folders = Path(getattr(module, "__file__", None) or "").parents
    # Installing or upgrading anything that a third party's plugin might use changes this folder.
    site = [folder.stat().st_mtime_ns for folder in folders if folder.name in _SITE_FOLDERS]
    if module and package == "ngramlab_plugins":
        return cls.__module__, cls.__qualname__, _package_files(module)
    if module and site and package != "__main__":
        return cls.__module__, cls.__qualname__, _package_files(module), site
    # There is no telling which files and modules a plugin in the making reads, and so no reusing
    # its results.
    return cls.__module__, cls.__qualname__, id(cls), _run.get()


@cache
def _package_files(package: ModuleType) -> list[object]:
    files = [
        file for folder in getattr(package, "__path__", []) for file in Path(folder).rglob("*")
    ]
    files = [file for file in files if "__pycache__" not in file.parts and file.is_file()]
    return [file_state(file) for file in sorted(files) or [Path(package.__file__ or "")]]


@cache
def _environment() -> object:
    versions = [[found.version for found in metadata.distributions(name=n)] for n in _LIBRARIES]
    return _package_files(sys.modules["ngramlab"]), versions, unicodedata.unidata_version
