"""The base of all components: validated settings, chosen by name."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

from pydantic import (
    SerializationInfo,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from ngramlab import prose
from ngramlab.errors import InputError, NgramlabError, PluginError, did_you_mean
from ngramlab.plugin.registry import installed
from ngramlab.settings import Settings, invalid


class Component(Settings):
    """The base class of all that a plugin can offer, such as a smoother or a reader.

    Its pydantic fields are its settings, from which the schema and the reference are made.
    A field typed as an interface, such as ``Smoother``, takes an instance, a name, or a mapping
    of ``type`` and the settings.
    """

    kind: ClassVar[str]
    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    #: Installed packages that affect its results, and that its module does not import itself.
    #: Cached results are made again when the version of one of them changes.
    libraries: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="wrap")
    @classmethod
    def _choose_by_name(
        cls, given: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> Any:
        if hasattr(cls, "name") or isinstance(given, Component):
            return validate(given)
        settings = dict(given) if isinstance(given, Mapping) else {"type": given}
        name = settings.pop("type") if "type" in settings else cls.default_type(settings)
        if not isinstance(name, str):
            raise invalid(f"this names no {cls.kind}", "write its name, or {type: NAME, ...}.")
        try:
            chosen = installed().find(cls.kind, name, cls.suggest_name)
        except InputError as error:
            raise invalid(error.cause, error.fix) from None
        return chosen.model_validate(settings, context=info.context)

    @classmethod
    def suggest_name(cls, given: str, known: Iterable[str]) -> str:
        """Return the advice for a name that no component of this kind has."""
        return did_you_mean(given, known)

    @classmethod
    def default_type(cls, settings: Mapping[str, Any]) -> str | None:
        """Name the component of this kind that is meant by settings without a ``type``."""
        return None

    def describe(self) -> str:
        """Return a phrase that describes this component in the methods paragraph."""
        return prose.quoted(self.name) + self.described_settings()

    def described_settings(self, *, without: Collection[str] = ()) -> str:
        """List the settings that have a value, in parentheses, to follow a name in a sentence."""
        stated = {
            field.alias or name: value
            for name, field in type(self).model_fields.items()
            if name not in without and (value := getattr(self, name)) not in (None, (), [], {}, "")
        }
        return f" ({prose.setting(stated)})" if stated else ""

    @model_serializer
    def _as_mapping(self, _: SerializationInfo) -> dict[str, Any]:
        return {"type": self.name} | {
            field.alias or name: getattr(self, name)
            for name, field in type(self).model_fields.items()
        }

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn an unexpected exception in this block into an error that names this component."""
        try:
            yield
        except (NgramlabError, OSError, MemoryError):
            raise
        except ModuleNotFoundError as error:
            package = (error.name or "").partition(".")[0]
            raise InputError(
                f"the {self.kind} `{self.name}` needs a package that is not installed: {error}",
                fix=f"install it, as with `pip install {package}`." if package else "install it.",
            ) from error
        except Exception as error:
            raise self.fault(f"raised {type(error).__name__}: {error}") from error

    def fault(self, what: str) -> PluginError:
        """Make the error that says what this component did wrong."""
        origin = installed().origin(type(self))
        target = f"--plugin {origin}" if origin.endswith(".py") else self.name
        return PluginError(
            f"the {self.kind} `{self.name}` from {origin} {what}",
            fix=f"its author can look for the cause with `ngramlab plugins check {target}`.",
        )
