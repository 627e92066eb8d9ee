"""The command `train`, which fits a language model and saves it."""

from pathlib import Path
from typing import Any

import click

from ngramlab import api
from ngramlab.cli import options
from ngramlab.cli.field_flags import field_flags
from ngramlab.cli.options import setting


@click.command()
@options.inputs_argument
@options.model_output_option
@options.corpus_options
@options.order_option
@options.smoothing_option("modified-kneser-ney")
@setting(
    "--prune",
    metavar="COUNT,...",
    help="For each order from 1, leave out the n-grams with at most this count, as in 0,1,1. "
    "The last count holds for all higher orders.",
)
@setting("--vocabulary", type=options.PATH, metavar="FILE", help="Keep only these words.")
@setting("--max-vocabulary", type=int, metavar="N", help="Keep only the N most frequent words.")
@options.min_count_option
@field_flags("direction")
@setting("--unknown/--no-unknown", help="Keep probability for unknown words.  [default: unknown]")
@setting("--compact", is_flag=True, help="Write a small model file, with quantised values.")
@options.resource_options
def train(output: Path, **settings: Any) -> None:
    """Fit a language model to text or counts.

    An INPUT of - is standard input.

    \b
    Examples:
      ngramlab train novels/ --language de --order 4 -o novels.model
      zcat text.gz | ngramlab train - --order 5 --prune 0,1,1 -o - > text.arpa
    """
    # In `--prune 0 1 1`, the later counts would be taken for inputs.
    if "prune" in settings and any(p.name.isdigit() and not p.exists() for p in settings["paths"]):
        raise click.UsageError("--prune takes its counts with commas between them, as in 0,1,1.")
    api.train(output=output, **settings)
    if str(output) != "-":
        click.echo(f"The model is in {output}")
