"""Digests that change whenever a result could: with an input, a setting or any code."""

import hashlib
import sys
import unicodedata
from functools import cache
from importlib import metadata
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from pydantic import BaseModel

from ngramlab.files.sources import find_sources

#: Libraries whose release may change which tokens a text has, or how they are shuffled.
_LIBRARIES = ("lxml", "numpy", "pyarrow", "pythonbible", "regex", "spacy")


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
    module = sys.modules.get(cls.__module__)
    if module is None or package == "__main__" or "<locals>" in cls.__qualname__:
        # A class from a notebook has no file. Its pickle has its code and the globals it uses.
        import cloudpickle

        return hashlib.blake2b(cloudpickle.dumps(cls)).hexdigest()
    return cls.__module__, cls.__qualname__, _loaded_code(cls)


@cache
def _loaded_code(cls: type) -> object:
    """Describe a plugin's package and those that it imports from, as they were on first use."""
    module = sys.modules[cls.__module__]
    used = {
        value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
        for value in vars(module).values()
    }
    packages = {name.partition(".")[0] for name in used if isinstance(name, str)}
    others = sorted(packages - sys.stdlib_module_names)
    own = _package_files(sys.modules[cls.__module__.partition(".")[0]])
    files = [getattr(sys.modules.get(name), "__file__", None) for name in others]
    # The file may have been edited since it was imported; the functions are what runs.
    running = [_instructions(f.__code__) for f in vars(cls).values() if isinstance(f, FunctionType)]
    return own, [file_state(Path(file)) for file in files if file], running


def _instructions(code: Any) -> object:
    if not hasattr(code, "co_code"):
        return sorted(map(repr, code)) if isinstance(code, frozenset) else code
    return code.co_code, code.co_names, [_instructions(constant) for constant in code.co_consts]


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
