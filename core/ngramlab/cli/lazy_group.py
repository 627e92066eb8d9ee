"""A group of commands whose modules are imported when asked for."""

from importlib import import_module
from typing import Any

import click

from ngramlab.errors import did_you_mean


class LazyGroup(click.Group):
    """``modules`` tells which module of this package holds the function of each command's name."""

    def __init__(self, *arguments: Any, modules: dict[str, str], **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._modules = modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *self._modules]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._modules:
            module = import_module(f"{__package__}.{self._modules[cmd_name]}")
            command: click.Command = getattr(module, cmd_name)
            return command
        if cmd_name not in self.commands and not ctx.resilient_parsing:
            hint = did_you_mean(cmd_name, self.list_commands(ctx))
            ctx.fail(f"there is no command `{cmd_name}`; {hint}")
        return self.commands.get(cmd_name)
