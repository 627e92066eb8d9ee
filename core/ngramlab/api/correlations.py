"""`correlate`: the default analysis, on any table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import pyarrow as pa
from pydantic import Field

from ngramlab.api.settings import (
    File,
    Limits,
    TableAnalysisSettings,
    as_list,
    as_resources,
    paths_among,
)
from ngramlab.io.changes import watching
from ngramlab.io.memory import memory_budget
from ngramlab.io.tables import TableFormat, read_rows
from ngramlab.io.tables.kinds import check_table, table_kind
from ngramlab.io.tables.writing import write_table
from ngramlab.plugin.analysis import Analysis
from ngramlab.plugin.findings import Findings
from ngramlab.plugin.language import Language
from ngramlab.plugin.study import Statistics
from ngramlab.spec.document import validated
from ngramlab.spec.seed import Seed
from ngramlab.study.analysing import findings_of
from ngramlab.study.from_table import study_of_table
from ngramlab.study.table_columns import Columns

_CORRELATIONS = table_kind("a table of correlations", "analysis", "rho_unigram", "rho_context")


class CorrelateSettings(TableAnalysisSettings, total=False):
    """The shared settings, and those of a spec's `statistics` that only ``correlate`` takes."""

    partial: str | Sequence[str]
    replications: int


class _Settings(Statistics, TableFormat):
    """The keyword arguments of ``correlate``, validated."""

    seed: Seed = 1
    language: Language = Field(default_factory=lambda: Language.model_validate("generic"))


def correlate(
    table: File | Any,
    output: File | None = None,
    *,
    outcome: str = Columns.outcome,
    baseline: str = Columns.baseline,
    predictor: str = Columns.predictor,
    negate: str | Sequence[str] = (),
    as_is: str | Sequence[str] = (),
    by: str | Sequence[str] | None = None,
    average: str | None = None,
    where: Mapping[str, str] | None = None,
    resources: Limits = None,
    **settings: Unpack[CorrelateSettings],
) -> pa.Table:
    """Tell whether ``predictor`` correlates better with ``outcome`` than ``baseline`` does.

    ``table`` is a file, an Arrow table, a data frame or a mapping of columns. ``outcome``,
    ``baseline`` and ``predictor`` name its columns. An outcome such as `characters` that is no
    column is measured on the column `word`.

    Each group of ``by`` is correlated on its own: by default those of `corpus`, `size` and `model`.
    A word must have one row, unless ``average`` names the column by which to average the rows.

    All three columns must rise with rarity. ``negate`` names those that fall with it, such as
    frequencies or accuracy. One that seems to run the wrong way is an error, unless ``as_is``
    names it.
    """
    columns = Columns(
        outcome=outcome,
        baseline=baseline,
        predictor=predictor,
        negate=as_list(negate),
        as_is=as_list(as_is),
        by=None if by is None else as_list(by),
        average=average,
    )
    findings = analyse_table(table, output, columns, where=where, resources=resources, **settings)
    return findings.tables["correlations"]


@watching()
def analyse_table(
    table: File | Any,
    output: File | None,
    columns: Columns,
    *,
    where: Mapping[str, str] | None = None,
    resources: Limits = None,
    **settings: Unpack[CorrelateSettings],
) -> Findings:
    """Do as ``correlate``, and return the answers in words as well."""
    chosen, limits = validated(_Settings, settings), as_resources(resources)
    check_table(output, _CORRELATIONS, [paths_among(table), chosen])
    needed = [columns.baseline, columns.predictor, columns.average, *(columns.by or ())]
    with memory_budget(int(limits.memory)):
        rows = read_rows(table, chosen, needed, chosen.language, where)
    study, baseline = study_of_table(
        rows, columns, chosen.language, statistics=chosen, seed=chosen.seed, workers=limits.workers
    )
    findings = findings_of(Analysis.model_validate({"filters": [], "baseline": baseline}), study)
    if output is not None:
        write_table(Path(output), findings.tables["correlations"])
    return findings
