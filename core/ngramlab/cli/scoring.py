"""`score`: a model's surprisal for a text or for stimuli."""

from __future__ import annotations

import os
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ngramlab import api
from ngramlab.cli import options
from ngramlab.cli.options import setting
from ngramlab.errors import InputError

if TYPE_CHECKING:
    from ngramlab.lm.scoring import Score

_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet"}


def _stimuli_flag(*names: str, **details: Any) -> options.Decorator[Any]:
    return setting(*names, within="stimuli", **details)


@click.command()
@click.argument("model")
@options.inputs_argument
@options.output_option(
    "The table: .parquet, .tsv, .csv or .xlsx; - for standard output.",
    metavar="TABLE",
)
@setting(
    "--per",
    type=click.Choice(["token", "document"]),
    help="What a row stands for. The table goes to standard output unless -o is given.  "
    "[default with -o: token]",
)
@setting("--entropy", is_flag=True, help="Add the entropy of the prediction of each word.")
@options.reader_option
@options.model_text_options(within="loading")
@setting(
    "--unit",
    within="loading",
    type=click.Choice(["form", "lemma"]),
    help="`form` if the text is lemmas already.",
)
@_stimuli_flag(
    "--text",
    metavar="COLUMN",
    help="Read INPUT as a table of stimuli, with its text in this column.",
)
@_stimuli_flag(
    "--by", metavar="COLUMN,...", multiple=True, help="The columns that identify an item."
)
@_stimuli_flag("--position", metavar="COLUMN", help="The column that numbers each item's words.")
@_stimuli_flag("--file-order", is_flag=True, help="Read each item from top to bottom.")
@_stimuli_flag(
    "--start",
    type=click.Choice(["sentence", "document"]),
    help="Score an item as the start of a sentence, or of a document.  [default: sentence]",
)
@_stimuli_flag("--encoding", help="Such as cp1250, if the stimuli are not Unicode.")
@_stimuli_flag("--separator", help="Between the stimuli's cells: one sign, `tab` or `space`.")
@_stimuli_flag(
    "--quoting/--no-quoting", help="Whether quotation marks enclose the stimuli's cells."
)
@_stimuli_flag("--sheet", help="The stimuli's sheet of a workbook.")
@options.resource_options
def score(model: str, paths: tuple[Path, ...], output: Path | None, **settings: Any) -> None:
    """Give a text's perplexity, or scores for its tokens or documents, or for stimuli.

    MODEL is a model file, an ARPA file, or a plugin's PREFIX:NAME.

    \b
    Examples:
      ngramlab score novels.model held-out/ -o tokens.parquet
      ngramlab score novels.model crawl.jsonl --per document -o documents.tsv
      ngramlab score novels.model stimuli.csv --text region --by item,condition -o scored.csv
      ngramlab score novels.model times.tsv --text word --by item --position zone -o scored.tsv
    """
    from ngramlab.api.scoring import DOCUMENT_SCORES, SCORES, open_model
    from ngramlab.io.tables.kinds import check_table
    from ngramlab.plugin.predictor import LanguageModel

    stimuli = settings.pop("stimuli", None)
    if stimuli and "text" not in stimuli:
        flag = min(stimuli).replace("_", "-")
        raise click.UsageError(f"--{flag} is for a table of stimuli, which needs --text.")
    if stimuli and (len(paths) != 1 or settings.keys() & {"reader", "per"}):
        raise click.UsageError(
            "--text takes one table of stimuli, and no --reader or --per. For a corpus, name the "
            "field of its text in the reader: --reader '{type: NAME, field: FIELD}'."
        )
    if output is None and settings.keys() & {"per", "entropy"}:
        output = Path("-")
    model = os.path.expanduser(model)  # noqa: PTH111
    kind = DOCUMENT_SCORES if settings.get("per") == "document" else SCORES
    check_table(output, kind, [Path(model)] if Path(model).exists() else [])
    loading = settings.pop("loading", {})
    encoding = loading.pop("model_encoding", None)
    loaded = open_model(model, settings.get("resources"), encoding=encoding, **loading)
    is_plugin = isinstance(loaded, LanguageModel)
    if is_plugin:
        if stimuli and loading:
            cause = "this model takes the words of stimuli as they stand between spaces"
            raise click.UsageError(f"--{min(loading)} has no effect: {cause}.")
        settings |= loading
    if stimuli:
        by = [name.strip() for names in stimuli.pop("by", ()) for name in names.split(",")]
        if not by and "position" not in stimuli:
            click.echo("Without --by, each row is an item of its own.", err=True)
        api.score_stimuli(loaded, paths[0], output or "-", by=by, **stimuli, **settings)
        return
    try:
        total = api.score(loaded, paths, output, **settings)
    except InputError as error:
        suffixes = {suffix.lower() for path in paths for suffix in path.suffixes}
        is_table = len(paths) == 1 and bool(suffixes & _TABLE_SUFFIXES)
        if is_table and "reader" not in settings and paths[0].name in (error.file or ""):
            stimuli_fix = "if this is a table of stimuli, name its column of text: --text COLUMN."
            error.fix = f"{stimuli_fix} Otherwise {error.fix}" if error.fix else stimuli_fix
        raise
    _show_total(total, is_plugin=is_plugin, to_stderr=str(output) == "-")


def _show_total(total: Score, *, is_plugin: bool, to_stderr: bool) -> None:
    lines = {
        "documents": f"{total.documents:,}",
        "tokens" if is_plugin else "tokens, with each document's end": f"{total.tokens:,}",
        "unknown tokens": f"{total.unknown:,}",
        "bits per token": f"{total.bits / total.tokens if total.tokens else nan:.6f}",
        "perplexity": f"{total.perplexity:.6f}",
        "perplexity without unknown words": f"{total.perplexity_without_unknown:.6f}",
    }
    if is_plugin:  # It has no unknown word.
        del lines["unknown tokens"], lines["perplexity without unknown words"]
    for name, value in lines.items():
        click.echo(f"{name:<34}{value.replace('nan', 'undefined')}", err=to_stderr)
