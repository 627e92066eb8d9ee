"""The group of commands: it imports each when it is asked for, and refuses repeated flags."""

from collections import Counter
from importlib import import_module
from typing import Any

import click

from ngramlab.cli.field_flags import with_field_flags
from ngramlab.errors import did_you_mean


class LazyGroup(click.Group):
    """A group of commands. ``modules`` names the module of this package that holds each one."""

    def __init__(self, *arguments: Any, modules: dict[str, str], **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._modules = modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *self._modules]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._modules:
            return with_field_flags(self._load(cmd_name))
        if cmd_name not in self.commands and not ctx.resilient_parsing:
            hint = did_you_mean(cmd_name, self.list_commands(ctx))
            ctx.fail(f"there is no command `{cmd_name}`; {hint}")
        return self.commands.get(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands without making their flags, which takes time."""
        commands = {**self.commands, **{name: self._load(name) for name in self._modules}}
        rows = [(name, own.get_short_help_str(formatter.width)) for name, own in commands.items()]
        with formatter.section("Commands"):
            formatter.write_dl(rows)

    def _load(self, name: str) -> click.Command:
        module = import_module(f"{__package__}.{self._modules[name]}")
        command: click.Command = getattr(module, name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeated_flags(click.Context(command, ctx, name), arguments)
        return name, command, arguments


def _refuse_repeated_flags(ctx: click.Context, arguments: list[str]) -> None:
    """Refuse a second use of a flag that takes one value, of which click would keep the last."""
    *_, given = ctx.command.make_parser(ctx).parse_args(list(arguments))
    for flag, times in Counter(given).items():
        if times > 1 and not flag.multiple and not flag.is_eager:
            names = " or ".join([*flag.opts, *flag.secondary_opts])
            ctx.fail(f"{names} is given {times} times, but takes one value. Give it once.")
