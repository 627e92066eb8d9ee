"""The command `convert`, which rewrites a model in another format."""

from pathlib import Path
from typing import Any

import click

from ngramlab import api
from ngramlab.cli import options
from ngramlab.cli.options import setting


@click.command()
@click.argument("model", type=options.PATH)
@options.model_output_option
@setting(
    "--compact/--exact",
    help="Write a small file with rounded values, or a fast one.  [default: as MODEL is]",
)
@options.model_text_options()
@options.resource_options
def convert(model: Path, output: Path, **settings: Any) -> None:
    """Convert a model between ARPA, exact and compact files.

    \b
    Examples:
      ngramlab convert kenlm.arpa.gz --compact -o small.model
      ngramlab convert novels.model -o novels.arpa
    """
    api.convert(model, output, encoding=settings.pop("model_encoding", None), **settings)
    if str(output) != "-":
        click.echo(f"The model is in {output}")
