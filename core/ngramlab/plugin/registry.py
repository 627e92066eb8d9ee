"""The registry of components: those that installed packages and loaded files offer."""

from __future__ import annotations

import importlib.util
import sys
import time
from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import entry_points
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

from ngramlab.errors import InputError, did_you_mean, nearest_name

if TYPE_CHECKING:
    from ngramlab.plugin.component import Component

#: The package of the plugins that come with ngramlab.
BUILT_IN = "ngramlab_plugins"
#: No plugin's code, and none of the engine's, was loaded before this time.
IMPORTED_AT = time.time()

hookimpl = pluggy.HookimplMarker("ngramlab")


class _Hooks:
    """The specification of the one hook that a plugin implements."""

    @pluggy.HookspecMarker("ngramlab")
    def ngramlab_components(self) -> list[type[Component]]:
        """Return the component classes that this plugin offers."""
        raise NotImplementedError


class Registry:
    """Components by kind and name, where each came from, and the plugins that failed to load."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("ngramlab")
        self._manager.add_hookspecs(_Hooks)
        self._offered: dict[str, list[type[Component]]] = {}
        self.broken: dict[str, str] = {}

    def load_installed(self) -> None:
        """Load every entry point, the built-in ones first so that they keep their names."""
        points = entry_points(group="ngramlab")
        for point in sorted(points, key=lambda p: not p.module.startswith(f"{BUILT_IN}.")):
            origin = f"{point.dist.name if point.dist else point.module} ({point.name})"
            try:
                self.add(point.load(), origin)
            except (Exception, SystemExit) as error:
                self.broken[origin] = f"{type(error).__name__}: {error}"

    def add(self, plugin: object, origin: str) -> None:
        """Register all of a plugin's components or none, in place of those from the same origin."""
        self.remove(origin)
        try:
            self._manager.register(plugin, origin)
            self._manager.check_pending()
            hooks = self._manager.hook.ngramlab_components.get_hookimpls()
            own = [hook.function for hook in hooks if hook.plugin is plugin]
            if not own:
                raise TypeError(
                    "it has no function `ngramlab_components` marked @ngramlab.hookimpl"
                )
            self._offered[origin] = []
            for component in own[0]():  # type: ignore[attr-defined]
                self._verify(component)
                self._offered[origin].append(component)
        except BaseException:
            self.remove(origin)
            raise

    def remove(self, origin: str) -> None:
        """Unregister a plugin, if it is registered."""
        if self._manager.has_plugin(origin):
            self._manager.unregister(name=origin)
        self._offered.pop(origin, None)

    def _verify(self, component: type[Component]) -> None:
        from ngramlab.plugin.component import Component

        if not (isinstance(component, type) and issubclass(component, Component)):
            raise TypeError(f"{component!r} is not a component class")
        if not (hasattr(component, "kind") and isinstance(getattr(component, "name", None), str)):
            raise TypeError(f"{component.__name__} needs an interface and `name: ClassVar[str]`")
        if missing := sorted(component.__abstractmethods__):
            raise TypeError(f"{component.__name__} does not define {', '.join(missing)}")
        taken = self.names(component.kind)
        for name in map(str.lower, (component.name, *component.aliases)):
            if name in taken:
                raise ValueError(
                    f"the {component.kind} `{name}` comes from {self.origin(taken[name])} already. "
                    "Give yours another name or, if it is the same plugin, load it only once."
                )

    def components(self, kind: str | None = None) -> list[type[Component]]:
        """Return the components of one kind, or of all kinds."""
        offered = (component for some in self._offered.values() for component in some)
        return [component for component in offered if kind in (None, component.kind)]

    def names(self, kind: str) -> dict[str, type[Component]]:
        """Return the components of one kind by their names and aliases, in lower case."""
        return {name.lower(): c for c in self.components(kind) for name in (c.name, *c.aliases)}

    def origin(self, component: type[Component]) -> str:
        """Return the package or file that offers a component, or else its module."""
        origins = (origin for origin, some in self._offered.items() if component in some)
        return next(origins, component.__module__)

    def find(
        self, kind: str, name: str, suggest: Callable[[str, Iterable[str]], str] = did_you_mean
    ) -> type[Component]:
        """Return the component of this name, or raise ``InputError`` with a suggestion."""
        known = self.names(kind)
        if (component := known.get(name.strip().lower())) is not None:
            return component
        advice = [suggest(name, known)]
        if not nearest_name(name, known):
            advice.append("If it comes from a plugin, install that, or give --plugin FILE.py.")
        advice += [f"The plugin {p} did not load: {why}" for p, why in self.broken.items()]
        raise InputError(f"there is no {kind} `{name}`", fix="\n".join(advice))


@cache
def installed() -> Registry:
    """Return this process's registry."""
    registry = Registry()
    registry.load_installed()
    return registry


def load_plugin(plugin: str | PathLike[str] | type[Component]) -> None:
    """Offer a one-file plugin's components, or one class, by name and without packaging.

    Loading the same file or class again replaces the earlier version, as in a notebook.
    """
    if isinstance(plugin, type):
        component = plugin

        class Offer:
            """A minimal plugin that registers a single component class."""

            @hookimpl
            def ngramlab_components(self) -> list[type[Component]]:
                return [component]

        installed().add(Offer(), f"{component.__module__}.{component.__qualname__}")
    else:
        _load_file(Path(plugin).resolve())


def _load_file(path: Path) -> None:
    import traceback

    import cloudpickle

    found = importlib.util.spec_from_file_location(f"ngramlab_file_{path.stem}", path)
    if found is None or not path.is_file():
        raise InputError("there is no such Python file", file=path, fix="give a plugin's .py file.")
    module = sys.modules[found.name] = importlib.util.module_from_spec(found)
    if str(path.parent) not in sys.path:  # As for a script, the modules beside it can be imported.
        sys.path.append(str(path.parent))
    try:
        # Byte-code caches miss an edit made within a second of the last one.
        exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
        installed().add(module, str(path))
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        line = frames[-1].lineno if frames else getattr(error, "lineno", None)
        cause = f"the plugin did not load: {type(error).__name__}: {error}"
        raise InputError(cause, file=path, line=line) from error
    # Workers on other machines cannot import the file, so its code travels with the tasks.
    cloudpickle.register_pickle_by_value(module)
