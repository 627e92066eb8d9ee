"""Several runs' folders, side by side."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import csv

from ngramlab import __version__
from ngramlab.errors import InputError
from ngramlab.experiment.folder import RECORD, ResultFolder, checksum, read_record
from ngramlab.experiment.results import ComparedRuns
from ngramlab.report.comparison import draw_comparison
from ngramlab.report.findings import CORRELATIONS
from ngramlab.report.folder import save_figure
from ngramlab.tables.writing import write_table


def compare_runs(runs: Sequence[Path], output: Path | None) -> ComparedRuns:
    if not runs:
        raise InputError("there is no run to compare", fix="name the folders of the runs.")
    places = [run.resolve() for run in runs]
    for index, run in enumerate(runs):
        if places[index] in places[:index]:
            raise InputError("this run is given twice", file=run, fix="name it once.")
    read = [_read_run(run) for run in runs]
    # Runs are told apart by their names; failing that, by their folders.
    candidates = [r["spec"]["name"] for r, _ in read], [p.name for p in places], [*map(str, runs)]
    names = next(names for names in candidates if len(set(names)) == len(runs))
    table = pa.concat_tables(
        own.set_column(0, CORRELATIONS.field(0), pa.repeat(name, len(own)))
        for name, (_, own) in zip(names, read, strict=True)
    )
    notices = {name: r["wrong_settings"] for name, (r, _) in zip(names, read, strict=True)}
    figure = draw_comparison(table)
    if output is not None:
        folder = ResultFolder(output, ["correlations.tsv"], record="comparison.json")
        with folder.staging() as staged:
            write_table(staged / "correlations.tsv", table)
            save_figure(figure, staged / "comparison")
            folders = dict(zip(names, places, strict=True))
            folder.publish({"ngramlab": __version__, "runs": folders, "wrong_settings": notices})
    return ComparedRuns(table, figure, notices)


def _read_run(folder: Path) -> tuple[dict[str, Any], pa.Table]:
    record, file = read_record(folder / RECORD), folder / "correlations.tsv"
    if record is None or not file.is_file():
        fix = f"give the folder that `ngramlab run` wrote, with {RECORD} and {file.name}."
        raise InputError("this is not the folder of a run", file=folder, fix=fix)
    if checksum(file) != record["files"].get(file.name):
        fix = "run the spec again; a spreadsheet may have rounded the numbers when saving."
        raise InputError("this was changed since the run", file=file, fix=fix)
    table = csv.read_csv(
        file,
        parse_options=csv.ParseOptions(delimiter="\t", quote_char=False),
        convert_options=csv.ConvertOptions(
            column_types=CORRELATIONS, null_values=[""], strings_can_be_null=True
        ),
    )
    if table.column_names != CORRELATIONS.names or "wrong_settings" not in record:
        cause = "another version of ngramlab wrote this run"
        raise InputError(cause, file=folder, fix="run its spec again.")
    return record, table
