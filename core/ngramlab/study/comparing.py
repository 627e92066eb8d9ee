"""`ngramlab compare`: joins the correlations of several runs into one table and figure."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import csv

from ngramlab import __version__
from ngramlab.errors import InputError
from ngramlab.io.checksums import checksum
from ngramlab.io.tables.writing import write_table
from ngramlab.plugin.analysis import Analysis
from ngramlab.report.contents import charts_of
from ngramlab.report.folder import save_figure, save_tables
from ngramlab.results.folder import RECORD, ResultFolder, read_record
from ngramlab.study.results import ComparedRuns

_TABLE = "correlations"


def compare_runs(runs: Sequence[Path], output: Path | None) -> ComparedRuns:
    """Join the runs' correlations, have their analysis sum them up, and save that in ``output``."""
    if not runs:
        raise InputError("there is no run to compare", fix="name the folders of the runs.")
    places = [run.resolve() for run in runs]
    for index, run in enumerate(runs):
        if places[index] in places[:index]:
            raise InputError("this run is given twice", file=run, fix="name it once.")
    records, tables = zip(*map(_read_run, runs), strict=True)
    # Runs are told apart by their names; failing that, by their folders.
    candidates = [r["spec"]["name"] for r in records], [p.name for p in places], [*map(str, runs)]
    names = next(names for names in candidates if len(set(names)) == len(runs))
    renamed = [
        table.set_column(0, "experiment", pa.repeat(name, len(table)))
        for name, table in zip(names, tables, strict=True)
    ]
    analysis = Analysis.model_validate({"filters": []})
    findings = analysis.compare_runs(pa.concat_tables(renamed, promote_options="default"))
    figures = {chart.name: chart.draw() for chart in charts_of(findings.sections or ())}
    notices = {name: record["wrong_settings"] for name, record in zip(names, records, strict=True)}
    if output is not None:
        folder = ResultFolder(output, [f"{_TABLE}.tsv"], record="comparison.json")
        with folder.staging() as staged:
            write_table(staged / f"{_TABLE}.tsv", findings.tables[_TABLE])
            for name, figure in figures.items():
                save_figure(figure, staged / name)
            save_tables(findings.sections or (), staged)
            folders = dict(zip(names, places, strict=True))
            folder.publish({"ngramlab": __version__, "runs": folders, "wrong_settings": notices})
    return ComparedRuns(findings.tables[_TABLE], next(iter(figures.values())), notices, findings)


def _read_run(folder: Path) -> tuple[dict[str, Any], pa.Table]:
    """Return a run's record, and its correlations with every cell as text."""
    record, file = read_record(folder / RECORD), folder / f"{_TABLE}.tsv"
    if record is not None and file.name not in record["files"]:
        fix = "name only runs that have an analysis of the type `correlation`."
        raise InputError("this run has no correlations to compare", file=folder, fix=fix)
    if record is None or not file.is_file():
        fix = f"give the folder that `ngramlab run` wrote, with {RECORD} and {file.name}."
        raise InputError("this is not the folder of a run", file=folder, fix=fix)
    if checksum(file) != record["files"].get(file.name):
        fix = "run the spec again; a spreadsheet may have rounded the numbers when saving."
        raise InputError("this was changed since the run", file=file, fix=fix)
    with file.open(encoding="utf-8") as lines:
        as_text = dict.fromkeys(lines.readline().rstrip("\n").split("\t"), pa.string())
    return record, csv.read_csv(
        file,
        parse_options=csv.ParseOptions(delimiter="\t", quote_char=False),
        convert_options=csv.ConvertOptions(
            column_types=as_text, null_values=[""], strings_can_be_null=True
        ),
    )
