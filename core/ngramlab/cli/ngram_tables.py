"""`ngrams`: n-grams with their counts."""

from pathlib import Path
from typing import Any

import click

from ngramlab import api
from ngramlab.cli import options
from ngramlab.cli.options import setting


@click.command()
@options.inputs_argument
@options.table_output_option
@setting("--pattern", help="Such as 'one of *' or 'un* *ly'. It sets the order.")
@setting(
    "--sort",
    type=click.Choice(["count", "words"]),
    help="The most frequent first, or alphabetically.  [default: count]",
)
@options.corpus_options
@options.order_option
@setting("--min-count", type=int, help="List only n-grams that occur this often.  [default: 1]")
@options.resource_options
def ngrams(output: Path | None, **settings: Any) -> None:
    """List n-grams with their counts.

    \b
    Examples:
      ngramlab ngrams novels/ --language en --pattern 'one of *'
      ngramlab ngrams novels.counts --order 2 --min-count 5 -o bigrams.parquet
    """
    api.ngrams(output=output or "-", **settings)
