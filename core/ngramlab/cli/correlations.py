"""The command `correlate`, which runs the statistics on any table."""

from pathlib import Path
from typing import Any

import click

from ngramlab.cli import options
from ngramlab.cli.display import show
from ngramlab.cli.options import setting


@click.command()
@click.argument("table", type=options.PATH)
@options.output_option("Also write the correlations; - for standard output.", metavar="TABLE")
@setting(
    "--outcome",
    help="The column to predict, or an outcome to measure on `word`.  [default: characters]",
)
@setting("--baseline", help="The column to beat; higher for rarer words.  [default: unigram_bits]")
@setting(
    "--predictor",
    help="The column to test; higher for less expected words.  [default: context_bits]",
)
@setting(
    "--negate", multiple=True, metavar="COLUMN", help="Reverse this column's sign. Repeatable."
)
@setting(
    "--as-is",
    multiple=True,
    metavar="COLUMN",
    help="Accept this column even if it seems to fall with rarity. Repeatable.",
)
@setting(
    "--by",
    multiple=True,
    help="Correlate each group in this column. Repeatable.  [default: corpus, size, model]",
)
@setting(
    "--average", metavar="COLUMN", help="Average the rows that have the same word in this column."
)
@options.where_option
@setting(
    "--partial",
    type=click.Choice(["ranks-first", "semi-partial", "raw-residuals"]),
    multiple=True,
    help="The partial correlation. Repeatable.  [default: ranks-first]",
)
@setting("--replications", type=int, help="Bootstrap samples.  [default: 10000]")
@options.level_option
@options.seed_option
@options.language_option
@options.table_format_options
@options.workers_option
@options.plugin_option
def correlate(output: Path | None, **settings: Any) -> None:
    """Compare two predictors of an outcome in any table.

    The outcome, the baseline and the predictor must all be higher for rarer words, as surprisal
    is: the higher correlation wins. Frequencies, Zipf values, probabilities and accuracy run the
    other way, and need --negate.

    \b
    Examples:
      ngramlab correlate words.csv --outcome length --baseline unigram --predictor gpt2
      ngramlab correlate words.csv --baseline freq --negate freq --predictor gpt2
    """
    from ngramlab.api.correlations import analyse_table
    from ngramlab.report.terminal import findings_summary
    from ngramlab.study.table_columns import Columns

    parts = {name: settings.pop(name) for name in Columns.__annotations__ if name in settings}
    findings = analyse_table(settings.pop("table"), output, Columns(**parts), **settings)
    if str(output) != "-":
        show(findings_summary(findings))
