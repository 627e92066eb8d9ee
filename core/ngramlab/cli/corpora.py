"""The commands that take a corpus without a spec: `words`, `explain` and `count`."""

import shlex
from pathlib import Path
from typing import Any

import click

from ngramlab import api
from ngramlab.cli import options
from ngramlab.cli.display import show_table

_smoothing = options.smoothing_option("ml and witten-bell", multiple=True)


@click.command()
@options.inputs_argument
@options.table_output_option
@options.corpus_options
@options.order_option
@_smoothing
@options.min_count_option
@options.measure_options
@options.resource_options
def words(output: Path | None, **settings: Any) -> None:
    """Write every word's count and mean surprisal.

    \b
    Example:
      ngramlab words novels/ --language de -o words.parquet
    """
    api.words(output=output or "-", **settings)


@click.command()
@click.argument("word")
@options.inputs_argument
@options.setting("--limit", type=int, help="How many contexts to show.  [default: 10]")
@options.corpus_options
@options.order_option
@_smoothing
@options.min_count_option
@options.measure_options
@options.resource_options
def explain(**settings: Any) -> None:
    """Show the contexts behind a word's mean surprisal.

    \b
    Example:
      ngramlab explain Freund novels/ --language de --smoothing witten-bell
    """
    found = api.explain(**settings)
    contexts = found.contexts.to_pylist()
    for value in found.values.to_pylist():
        click.echo(
            f"{value['word']} under {value['model']}: count {value['count']:,}, "
            f"{value['unigram_bits']:.3f} bits alone, {value['context_bits']:.3f} bits in context"
        )
        numbers = {"count": ",", "weight": ".4f", "surprisal": ".3f", "contribution": ".4f"}
        rows = [
            (row["context"], *(format(row[key], style) for key, style in numbers.items()))
            for row in contexts
            if row["model"] == value["model"]
        ]
        show_table(["context", *numbers], rows, right=numbers)
        click.echo()


@click.command()
@options.inputs_argument
@options.output_option(
    "The folder to write; - for a table on standard output.", metavar="STORE", required=True
)
@options.setting(
    "--format",
    metavar="NAME",
    help="A count store, or the format of a reader that can write.  [default: store]",
)
@options.corpus_options
@options.order_option
@options.resource_options
def count(**settings: Any) -> None:
    """Count a corpus once, into a store that every command reads.

    \b
    Example:
      ngramlab count novels/ --language de --folds 16 -o novels.counts
    """
    folder = api.count(**settings)
    if str(folder) == "-":
        return
    click.echo(f"The counts are in {folder}")
    if settings.get("format", "store") != "store":
        click.echo(
            f"Read them with: ngramlab words {shlex.join(_arguments_to_read(folder, settings))}"
        )


def _arguments_to_read(folder: Path, settings: dict[str, Any]) -> list[str]:
    """Return the arguments for reading count files back: the files record no settings."""
    from ngramlab.api.settings import take_corpus
    from ngramlab.corpus.inputs import resolve, rules_of
    from ngramlab.io.pipes import is_pipe

    spec, _ = take_corpus(settings["paths"], dict(settings))
    rules = rules_of(spec) if any(map(is_pipe, spec.paths)) else resolve(spec).rules
    arguments = [str(folder), "--reader", settings["format"]]
    for flag, part in (("--language", rules.language), ("--tokenizer", rules.tokenizer)):
        if part is not None:
            written = part.model_dump_json() if part.model_fields_set else part.name
            arguments += [flag, written]
    if "order" in settings:
        arguments += ["--order", str(settings["order"])]
    return arguments if rules.lowercase else [*arguments, "--no-lowercase"]
