"""`mix`: a linear mixture of models."""

from pathlib import Path
from typing import Any

import click

from ngramlab import api
from ngramlab.cli import options
from ngramlab.cli.options import setting
from ngramlab.errors import InputError


def _numbers(given: str) -> list[float]:
    try:
        return [float(part) for part in given.replace(",", " ").split()]
    except ValueError:
        raise ValueError(f"`{given}` is not a list of numbers such as 0.7,0.3.") from None


@click.command()
@click.argument("models", nargs=-1, type=options.PATH, metavar="MODEL...")
@options.output_option(
    "A model file, which is exact; or ARPA if it ends in .arpa or .arpa.gz, or is -. Without "
    "it, the weights are only shown.",
    metavar="MODEL",
)
@setting(
    "--tune",
    type=options.PATH,
    metavar="TEXT",
    multiple=True,
    help="Held-out text to fit the weights to: a file, a folder or a quoted glob. Repeatable.",
)
@setting(
    "--weights",
    type=_numbers,
    metavar="W,W...",
    help="A weight for each model, in place of --tune.",
)
@options.reader_option
@setting(
    "--language",
    type=options.ComponentName("language"),
    help="The language of another tool's ARPA file.",
)
@setting(
    "--tokenizer",
    type=options.ComponentName("tokenizer"),
    help="The tokeniser of another tool's ARPA file.",
)
@setting("--lowercase/--no-lowercase", help="The casing of another tool's ARPA file.")
@options.resource_options
def mix(models: tuple[Path, ...], output: Path | None, **settings: Any) -> None:
    """Mix language models, with fitted or given weights.

    \b
    Examples:
      ngramlab mix novels.model letters.model --tune held-out/ -o mixed.model
      ngramlab mix novels.model letters.arpa --weights 0.7,0.3 -o mixed.arpa
    """
    try:
        mixture = api.mix(models, output, **settings)
    except InputError as error:
        # The shell expands `--tune *.txt` to several arguments, which are then taken for models.
        if "tune" in settings and error.file in [str(path) for path in models[2:]]:
            error.fix = f"if this is held-out text, give it its own --tune. Otherwise {error.fix}"
        raise
    is_piped = str(output) == "-"
    for weight, path in zip(mixture.weights, models, strict=True):
        click.echo(f"{weight:.6f}  {path}", err=is_piped)
    if output and not is_piped:
        click.echo(f"The mixture is in {output}")
