"""Makes flags from the spec's pydantic fields, so that types, defaults and help are written once.

The settings need pydantic, which `ngramlab --help` should not wait for. So a command declares its
flags by name, and they are made only when that command is asked for.
"""

from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

import click


class _Declared(click.Option):
    """A placeholder for a setting's flag among a command's parameters."""


def field_flags(*names: str) -> Callable[[Any], Any]:
    """Declare flags for settings of a corpus or of an n-gram model, by the settings' names."""

    def declare(command: Any) -> Any:
        for name in reversed(names):
            command = click.option(f"--{name.replace('_', '-')}", cls=_Declared)(command)
        return command

    return declare


def with_field_flags(command: click.Command) -> click.Command:
    """Replace a command's declared flags by real ones."""
    command.params = [_flag(str(p.name)) if isinstance(p, _Declared) else p for p in command.params]
    return command


def pass_if_given(within: str | None = None) -> Callable[..., None]:
    """Return the callback of a flag that reaches its command only if the user gave it.

    With ``within`` it goes into the mapping of that name.
    """

    def keep(ctx: click.Context, flag: click.Parameter, value: Any) -> None:
        if value is not None and value != ():
            (ctx.params.setdefault(within, {}) if within else ctx.params)[str(flag.name)] = value

    return keep


def _flag(name: str) -> click.Option:
    from ngramlab.plugin.ngram_settings import NgramSettings
    from ngramlab.spec.corpus import CorpusSpec

    field = {**CorpusSpec.model_fields, **NgramSettings.model_fields}[name]
    dashed, help = name.replace("_", "-"), field.description or ""
    flag = f"--{dashed}"
    details: dict[str, Any]
    if field.annotation is bool:
        details = {"is_flag": True}
    elif get_origin(field.annotation) is Literal:
        details = {"type": click.Choice(get_args(field.annotation))}
    else:
        details = {"type": int}
    if field.default is True:
        flag += f"/--no-{dashed}"
        help += f"  [default: {dashed}]"
    elif field.default:
        help += f"  [default: {field.default}]"
    return click.Option(
        [flag], default=None, expose_value=False, callback=pass_if_given(), help=help, **details
    )
