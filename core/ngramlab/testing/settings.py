"""The checks for every component: it describes itself, and its settings can be serialised."""

import re
from collections.abc import Mapping
from difflib import get_close_matches

import cloudpickle

from ngramlab.errors import InputError
from ngramlab.plugin.analysis import Analysis
from ngramlab.plugin.component import Component
from ngramlab.plugin.predictor import Predictor
from ngramlab.plugin.words import Outcome
from ngramlab.settings import Settings
from ngramlab.spec.document import validated
from ngramlab.testing.trial import Checks, require


def class_checks(cls: type[Component]) -> Checks:
    def named() -> None:
        require(
            isinstance(cls.aliases, tuple),
            f"`aliases` is {cls.aliases!r}, but must be a tuple. A tuple of one needs a comma.",
        )
        for name in (cls.name, *cls.aliases):
            require(
                re.fullmatch(r"\w[\w.-]*", name) and name == name.lower(),
                f"{name!r} is not made of lower-case letters, digits and hyphens.",
            )
        require("type" not in cls.model_fields, "In a spec, `type` is the name. Rename that field.")

    def documented() -> None:
        require((cls.__doc__ or "").strip(), f"{cls.__name__} has no docstring.")
        for name, field in cls.model_fields.items():
            require(
                field.description,
                f'The setting `{name}` has no description. Give it Field(description="...").',
            )

    def spelt() -> None:
        interface = next(base for base in cls.__mro__ if base.__module__.startswith("ngramlab."))
        offered = [name for name in dir(interface) if not hasattr(Settings, name)]
        for name in vars(cls).keys() - set(dir(interface)):
            for meant in get_close_matches(name, offered, n=1, cutoff=0.9):
                overridden = getattr(cls, meant) != getattr(interface, meant)
                require(overridden, f"Nothing uses `{name}`. Did you mean `{meant}`?")

    return {
        "has a name that a spec can use": named,
        "is documented": documented,
        "spells the interface's names": spelt,
    }


def with_settings(cls: type[Component], settings: Mapping[str, object]) -> Component:
    """Make a component to be checked. An analysis needs no `filters` for that."""
    implied: dict[str, object] = {"filters": []} if issubclass(cls, Analysis) else {}
    return validated(cls, {**implied, **settings})


def with_defaults(cls: type[Component]) -> Component:
    """Make a component with its default settings, or raise ``InputError`` if it needs some."""
    try:
        return with_settings(cls, {})
    except InputError as error:
        fix = f"give its settings: ngramlab plugins check '{{type: {cls.name}, SETTING: VALUE}}'"
        raise InputError(error.cause, fix=fix) from None


def instance_checks(component: Component) -> Checks:
    def recorded() -> None:
        written = component.model_dump(mode="json")
        read = type(component).model_validate({k: v for k, v in written.items() if k != "type"})
        require(
            read.model_dump(mode="json") == written,
            f"A run records it as {written}, but that is read back as {read!r}.",
        )

    def described() -> None:
        if isinstance(component, Predictor | Outcome):
            require(
                isinstance(component.label, str)
                and isinstance(component.unit, str)
                and isinstance(component.falls_with_surprisal, bool),
                "`label` and `unit` must be text, and `falls_with_surprisal` true or false. All "
                "three are properties or class variables.",
            )
        require(callable(component.describe), "`describe` must be a method, not a property.")
        text = component.describe()
        require(isinstance(text, str) and text.strip(), f"`describe` returned {text!r}.")
        require(
            not text.endswith("."),
            f"`describe` returned {text!r}. It goes into a sentence, so leave out the full stop.",
        )

    return {
        # Loading the pickle here would overwrite the class, and lose its files and lines.
        "can be sent to a worker": lambda: cloudpickle.dumps(component),
        "can be recorded and read back": recorded,
        "describes itself": described,
    }
