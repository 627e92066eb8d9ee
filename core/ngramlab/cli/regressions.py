"""The command `regress`, which runs the regression on any table."""

from pathlib import Path
from typing import Any

import click

from ngramlab import api
from ngramlab.cli import options
from ngramlab.cli.display import show
from ngramlab.cli.options import setting


@click.command()
@click.argument("table", type=options.PATH)
@options.output_option("Also write the gains; - for standard output.", metavar="TABLE")
@setting("--coefficients", type=options.PATH, metavar="TABLE", help="Also write the coefficients.")
@click.option(
    "--outcome",
    required=True,
    metavar="COLUMN",
    help="The column to predict, or an outcome to measure on `word`.",
)
@setting("--control", multiple=True, metavar="COLUMN", help="A column to control for. Repeatable.")
@click.option(
    "--predictor",
    required=True,
    multiple=True,
    metavar="COLUMN",
    help="A column to test. Repeatable: several enter the regression together.",
)
@setting(
    "--by", multiple=True, metavar="COLUMN", help="A column that identifies an item. Repeatable."
)
@setting(
    "--position",
    metavar="COLUMN",
    help="The column that numbers each item's words. Rows at one position are averaged.",
)
@setting("--file-order", is_flag=True, help="Read each item from top to bottom.")
@setting(
    "--lags",
    type=int,
    help="Add the values of this many preceding words (spillover).  [default: 0]",
)
@setting("--deal", is_flag=True, help="Draw the folds at random, as for a list of words.")
@setting("--log", is_flag=True, help="Predict the outcome's natural logarithm.")
@options.seed_option
@options.language_option
@options.plugin_option
@options.where_option
@options.level_option
@options.table_format_options
def regress(output: Path | None, **settings: Any) -> None:
    """Test what predictors add to controls in any table.

    The gain is the rise in the log-likelihood of held-out rows, in nats per row.

    \b
    Examples:
      ngramlab regress words.csv --outcome characters --control freq --predictor gpt2 --deal
      ngramlab regress times.tsv --outcome RT --control length --control freq \\
          --predictor surprisal --by item --position zone --lags 2
    """
    from ngramlab.report.terminal import findings_summary

    found = api.regress(settings.pop("table"), output, **settings)
    if "-" in (str(output), str(settings.get("coefficients"))):
        for warning in found.findings.warnings:
            click.echo(f"warning: {warning}", err=True)
    else:
        show(findings_summary(found.findings))
