"""`regress`: the analysis `regression`, on any table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from ngramlab.api.settings import (
    File,
    Limits,
    TableAnalysisSettings,
    as_list,
    as_resources,
    paths_among,
)
from ngramlab.errors import Advice, InputError, Setting
from ngramlab.io.changes import watching
from ngramlab.io.memory import memory_budget
from ngramlab.io.tables import Table, TableFormat, read_rows
from ngramlab.io.tables.kinds import check_table, table_kind
from ngramlab.io.tables.writing import write_table
from ngramlab.plugin.analysis import Analysis
from ngramlab.plugin.findings import Findings
from ngramlab.plugin.language import Language
from ngramlab.plugin.study import Statistics, Study
from ngramlab.spec.document import validated
from ngramlab.spec.seed import Seed
from ngramlab.study.analysing import findings_of
from ngramlab.study.from_table import outcome_in_table

_REGRESSIONS = table_kind("a table of regressions", "analysis", "comparison", "delta_ll")
_COEFFICIENTS = table_kind("a table of coefficients", "analysis", "term", "standardized")
#: The columns by which a run's own tables hold several sets of words.
_SETS_OF_WORDS = ("corpus", "analysis", "size", "model")


class _Settings(TableFormat):
    """The keyword arguments of ``regress``, validated."""

    level: float = Statistics.model_fields["level"]  # type: ignore[assignment]
    seed: Seed = 1
    language: Language = Field(default_factory=lambda: Language.model_validate("generic"))


class Regressed(NamedTuple):
    """The result of ``regress``. The tables are laid out as a run's files of these names."""

    regressions: pa.Table
    coefficients: pa.Table
    #: The answer in words, and the warnings.
    findings: Findings


@watching()
def regress(
    table: File | Any,
    output: File | None = None,
    *,
    outcome: str,
    predictor: str | Sequence[str],
    control: str | Sequence[str] = (),
    by: str | Sequence[str] = (),
    position: str | None = None,
    file_order: bool = False,
    lags: int = 0,
    deal: bool = False,
    log: bool = False,
    where: Mapping[str, str] | None = None,
    coefficients: File | None = None,
    resources: Limits = None,
    **settings: Unpack[TableAnalysisSettings],
) -> Regressed:
    """Tell what the columns ``predictor`` add to the columns ``control`` in predicting ``outcome``.

    ``table`` is a file, an Arrow table, a data frame or a mapping of columns. An outcome such as
    `characters` that is no column is measured on the column `word`, also as a control. Several
    predictors enter together, and each is then tested against the rest.

    Rows that agree in the columns ``by`` are an item, which ``position`` orders; rows at one
    position are averaged. ``lags`` adds the values of so many earlier positions. Folds follow the
    order of the rows, unless ``deal`` draws them at random, as a list of words needs. ``output``
    and ``coefficients`` name files for the two tables.
    """
    chosen, limits = validated(_Settings, {"header": True, **settings}), as_resources(resources)
    controls, predictors, by = as_list(control), as_list(predictor), as_list(by)
    _check_outputs(table, output, coefficients)
    with memory_budget(int(limits.memory)):
        rows = read_rows(table, chosen, [*predictors, *by, position], chosen.language, where)
    _check_columns(rows, outcome, controls, predictors)
    for name in (outcome, *controls):
        if not rows.find([name]):
            values = pa.array(outcome_in_table(rows, name, chosen.language)[0])
            rows = replace(rows, arrow=rows.arrow.append_column(name, values))
    if not position:
        _refuse_rows_that_count_twice(rows)

    analysis = {
        "type": "regression",
        "tokens": {
            "outcome": outcome,
            "surprisals": predictors,
            "by": by,
            "position": position,
            "file_order": file_order,
        },
        "controls": [{"column": name} for name in controls],
        "together": True,
        "lags": lags,
        "deal": deal,
        "log": log,
    }
    study = Study(
        experiment=Path(rows.file).stem if paths_among(table) else "table",
        name="regress",
        samples=(),
        models={},
        outcomes={},
        statistics=Statistics(level=chosen.level),
        seed=chosen.seed,
        workers=limits.workers,
        table=rows,
    )
    findings = findings_of(validated(Analysis, analysis), study)  # type: ignore[type-abstract]
    found = Regressed(findings.tables["regressions"], findings.tables["coefficients"], findings)
    for file, result in ((output, found.regressions), (coefficients, found.coefficients)):
        if file is not None:
            write_table(Path(file), result)
    return found


def _check_outputs(table: object, output: File | None, coefficients: File | None) -> None:
    check_table(output, _REGRESSIONS, paths_among(table))
    check_table(coefficients, _COEFFICIENTS, paths_among(table))
    if output and coefficients and Path(output).resolve() == Path(coefficients).resolve():
        raise InputError("both tables would go here", file=output, fix="give them different names.")


def _check_columns(
    table: Table, outcome: str, controls: Sequence[str], predictors: Sequence[str]
) -> None:
    if not predictors:
        raise InputError("there is nothing to test", fix=Advice("give {}.", Setting("predictor")))
    names = [table.find([name]) or name for name in (outcome, *controls, *predictors)]
    if twice := [name for name in names if names.count(name) > 1]:
        fix = "name it once: as the outcome, a control or a predictor."
        raise InputError(f"the column `{twice[0]}` is given twice", file=table.file, fix=fix)


def _refuse_rows_that_count_twice(table: Table) -> None:
    """Refuse a row of totals, and a run's own table if it holds several sets of words."""
    if column := table.find(["word"]) or next(iter(table.text_columns()), None):
        table.refuse_totals(column)
    if not (table.find(["unigram_bits"]) and table.find(["size"])):
        return
    for name in filter(None, (table.find([key]) for key in _SETS_OF_WORDS)):
        if len(values := pc.unique(table.text(name))) > 1:
            fix = Advice("choose one, as with {}.", Setting("where", f"{name}={values[0]}"))
            cause = f"the table has the words of each `{name}`, which would count several times"
            raise InputError(cause, file=table.file, fix=fix)
