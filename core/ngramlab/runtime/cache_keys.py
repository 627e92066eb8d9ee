"""Cache keys: digests of all that a piece of work depends on, and of nothing else.

That is its input files, its settings, the code of its stage and of the components that it uses,
and the versions of their libraries. Code counts by its content, so reinstalling changes no key.
"""

import hashlib
import sys
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any
from uuid import uuid4

from pydantic import BaseModel

from ngramlab.io.changes import first_state
from ngramlab.io.sources import find_sources
from ngramlab.plugin.registry import BUILT_IN
from ngramlab.runtime.source_code import THIS_PROCESS, code_of, library_version, package_content

_SITE_FOLDERS = {"site-packages", "dist-packages"}
_run: ContextVar[str] = ContextVar("run", default=THIS_PROCESS)


@contextmanager
def new_run() -> Iterator[None]:
    """Begin a run. Results of plugins that are not installed are reused only within it."""
    token = _run.set(uuid4().hex)
    try:
        yield
    finally:
        _run.reset(token)


def digest(*parts: Any) -> str:
    """Return the cache key for plain values, paths, settings, components and functions.

    The key also covers the source of the calling module and of all that it imports. That is the
    stage's version, which nobody can forget to raise. So call this from the module that imports
    the stage's code, and not through a helper elsewhere.
    """
    stage = sys._getframe(1).f_globals["__name__"]
    described = (_code(stage), unicodedata.unidata_version, _describe(parts))
    return hashlib.blake2b(repr(described).encode(), digest_size=16).hexdigest()


def file_state(path: Path) -> tuple[str, int, int, int]:
    """Return what identifies a version of a file, and watch the file for the rest of the run."""
    return str(path), *first_state(path)


def _describe(value: Any) -> Any:
    """Turn a part of a key into values whose ``repr`` tells all about it."""
    match value:
        case BaseModel():
            fields = {name: getattr(value, name) for name in type(value).model_fields}
            libraries = [library_version(name) for name in getattr(value, "libraries", ())]
            return _describe(type(value)), libraries, _describe(fields)
        case type():
            return [(base.__qualname__, _code(base.__module__, base)) for base in value.__mro__]
        case FunctionType():
            return value.__qualname__, _code(value.__module__, value)
        case partial():
            return _describe((value.func, value.args, value.keywords))
        case Path():
            files = [value] if value.is_file() else [s.path for s in find_sources([value])]
            return [file_state(file) for file in files]
        case Mapping():
            return [(key, _describe(item)) for key, item in value.items()]
        case set() | frozenset():
            return sorted(repr(_describe(item)) for item in value)
        case list() | tuple():
            return [_describe(item) for item in value]
    return value


def _code(module: str, defined: object = None) -> object:
    """Identify the code of a module, in which a class or function may be ``defined``."""
    package = module.partition(".")[0]
    if package == "pydantic" or package in sys.stdlib_module_names:
        return None
    if package in ("ngramlab", BUILT_IN):
        return code_of(module)
    file = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    if package != "__main__" and _SITE_FOLDERS.intersection(file.parts):
        return code_of(module), package_content(package)
    # A plugin that is still being written may read any file, so its results last for one run.
    return module, id(defined), _run.get()
