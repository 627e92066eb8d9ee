"""The flags that commands share. They mirror the spec, whose models validate them.

A command takes them as ``**settings`` and hands them on to the API. A flag that was not given is
absent, so each default lives in one place.
"""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from ngramlab.cli.field_flags import field_flags, pass_if_given
from ngramlab.own_process import load_arrow

Command = TypeVar("Command", bound=Callable[..., Any])
Decorator = Callable[[Command], Command]


class _Path(click.Path):
    """A path in which `~` is the home folder, as Windows's shells leave it unexpanded."""

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        return super().convert(os.path.expanduser(value), param, ctx)  # noqa: PTH111


#: The type of a path argument. The library checks it, with better messages than click's.
PATH = _Path(path_type=Path, readable=False)


class ComponentName(click.ParamType):  # type: ignore[type-arg]
    """A component's name, or the spec's inline mapping: '{type: NAME, SETTING: VALUE}'."""

    name = "name"

    def __init__(self, kind: str) -> None:
        self._kind = kind

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if not value.lstrip().startswith("{") and ": " not in value:
            return value
        from ngramlab.spec.yaml_text import parse_yaml

        return parse_yaml(value, param.opts[-1]).data

    def shell_complete(self, ctx: Any, param: Any, incomplete: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        from ngramlab.plugin.registry import installed

        names = sorted(installed().names(self._kind))
        return [CompletionItem(name) for name in names if name.startswith(incomplete)]


def setting(*names: str, within: str | None = None, **details: Any) -> Decorator[Any]:
    """Declare a flag that is passed only if given; with ``within``, inside that mapping."""
    callback = pass_if_given(within)
    return click.option(*names, default=None, expose_value=False, callback=callback, **details)


def _together(*decorators: Decorator[Any]) -> Decorator[Any]:
    """Combine the decorators of several flags into one."""

    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _load_plugins(files: Iterable[Path]) -> None:
    from ngramlab.plugin.registry import installed, load_plugin

    for origin, why in installed().broken.items():
        click.echo(f"warning: the plugin {origin} did not load: {why}", err=True)
    for file in files:
        load_plugin(file)


def _plugin_option(*, uses_arrow: bool) -> Decorator[Any]:
    def start(ctx: click.Context, _: click.Parameter, files: tuple[Path, ...]) -> None:
        if not ctx.resilient_parsing:
            _load_plugins(files)
            if uses_arrow:
                load_arrow()

    return click.option(
        "--plugin",
        type=PATH,
        metavar="FILE.py",
        multiple=True,
        expose_value=False,
        callback=start,
        help="Load a one-file plugin. Repeatable.",
    )


def output_option(help: str, *, metavar: str, required: bool = False) -> Decorator[Any]:
    """``-o``, passed as ``output``."""
    return click.option("-o", "--output", type=PATH, metavar=metavar, required=required, help=help)


table_output_option = output_option(
    ".parquet, .tsv, .csv or .xlsx.  [default: standard output]", metavar="TABLE"
)
model_output_option = output_option(
    "ARPA if it ends in .arpa or .arpa.gz, or is - for standard output; otherwise a model file.",
    metavar="MODEL",
    required=True,
)

#: Passed as ``paths``. It may be empty, as a reader may bring its own corpus.
inputs_argument = click.argument("paths", nargs=-1, type=PATH, metavar="INPUT...")

plugin_option = _plugin_option(uses_arrow=True)
#: For the commands that only describe components.
plugin_option_without_arrow = _plugin_option(uses_arrow=False)
seed_option = setting("--seed", type=int, help="The seed for all random choices.  [default: 1]")
reader_option = setting(
    "--reader",
    type=ComponentName("reader"),
    help="The files' format, if their names do not tell. With settings: "
    "'{type: NAME, encoding: cp1252}'.",
)
language_option = setting(
    "--language", type=ComponentName("language"), help="Such as de or en.  [default: generic]"
)
corpus_options = _together(
    reader_option,
    language_option,
    setting(
        "--tokenizer",
        type=ComponentName("tokenizer"),
        help="Replaces the language's; `whitespace` for tokenised text.",
    ),
    field_flags("lowercase", "unit", "folds", "max_tokens"),
    seed_option,
)
order_option = field_flags("order")
min_count_option = field_flags("min_count")


def smoothing_option(default: str, *, multiple: bool = False) -> Decorator[Any]:
    """``--smoothing``. The default is only shown: the API applies it."""
    help = f"The smoother.{' Repeatable.' if multiple else ''}  [default: {default}]"
    return setting("--smoothing", type=ComponentName("smoother"), multiple=multiple, help=help)


#: How a model's surprisals become a value for each word.
measure_options = field_flags(
    "weighting", "direction", "measure", "shuffled", "held_out", "cross_validated"
)


def model_text_options(within: str | None = None) -> Decorator[Any]:
    """Declare the flags that say how to read a saved model, and how to cut text for it."""
    flag = partial(setting, within=within)
    return _together(
        flag("--language", type=ComponentName("language"), help="Replaces the model's language."),
        flag(
            "--tokenizer", type=ComponentName("tokenizer"), help="Replaces the model's tokeniser."
        ),
        flag("--lowercase/--no-lowercase", help="Replaces the model's casing."),
        flag("--model-encoding", help="Such as latin-1, if an ARPA file is not UTF-8."),
    )


def _conditions(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in condition for condition in given):
        raise click.BadParameter("write COLUMN=VALUE.")
    conditions = dict(condition.split("=", 1) for condition in given)
    if len(conditions) < len(set(given)):
        raise click.BadParameter("a column is given twice. For each of its values, use --by.")
    return conditions


where_option = click.option(
    "--where",
    multiple=True,
    metavar="COLUMN=VALUE",
    callback=_conditions,
    help="Use only the rows with this value. Repeatable.",
)
level_option = setting(
    "--level", type=float, help="The intervals' confidence level.  [default: 0.99]"
)
#: How a table was saved, for where that cannot be told from the file.
table_format_options = _together(
    setting("--encoding", help="Such as cp1250, if the table is not Unicode."),
    setting("--separator", help="Between cells: one sign, `tab` or `space`."),
    setting(
        "--decimal", type=click.Choice([".", ","]), help="The decimal mark, if it is ambiguous."
    ),
    setting("--quoting/--no-quoting", help="Whether quotation marks enclose cells."),
    setting("--sheet", help="The sheet of a workbook."),
)


def _resource(name: str, help: str, **details: Any) -> Decorator[Any]:
    variable = "NGRAMLAB_" + name.removeprefix("--").replace("-", "_").upper()
    return setting(name, within="resources", help=f"{help}  [env: {variable}]", **details)


workers_option = _resource(
    "--workers", "How many tasks run at once. Default: one for each core.", type=int
)
cache_dir_option = _resource("--cache-dir", "Where counts are kept.", type=PATH, metavar="DIR")
#: Passed as the mapping ``resources``, which `ngramlab.api.settings.as_resources` validates.
resource_options = _together(
    _resource("--memory", "The most memory to use, such as 4GB.", metavar="SIZE"),
    workers_option,
    cache_dir_option,
    _resource("--cache-limit", "The size to which the cache is trimmed.", metavar="SIZE"),
    _resource(
        "--executor", "What runs the tasks. Default: threads.", type=ComponentName("executor")
    ),
    plugin_option,
)
