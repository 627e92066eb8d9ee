"""The objects that `ngramlab.run` and `ngramlab.compare` return."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ngramlab.errors import InputError, did_you_mean
from ngramlab.plugin.findings import Findings
from ngramlab.results.record import sample_rows
from ngramlab.results.schema import RunResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ONLY_TOKENS = "a regression on `tokens` has its rows in tokens.parquet."


@dataclass(frozen=True, repr=False)
class Results:
    """A finished run. Its tables are Arrow tables; Jupyter shows it as a short report."""

    run: RunResult
    #: Where `report.html` and the other files are.
    folder: Path

    @property
    def tables(self) -> dict[str, pa.Table]:
        """The tables of all the analyses, by the names of their TSV files."""
        return self.run.tables

    @property
    def correlations(self) -> pa.Table:
        """A row for each comparison of two predictors, as in `correlations.tsv`."""
        if "correlations" not in (tables := self.tables):
            raise InputError("this run has no correlations", fix="see `tables` for what it has.")
        return tables["correlations"]

    @property
    def scores(self) -> pa.Table:
        """Petrini et al.'s optimality scores and Kendall's tau, for each largest top."""
        return pa.Table.from_pylist(sample_rows(self.run))

    @property
    def verdict(self) -> str:
        """The answer, in a line for each question that the analyses ask."""
        return "\n".join(answer.sentence for answer in self.run.answers)

    @property
    def warnings(self) -> list[str]:
        """The warnings, as in the report."""
        return [caveat.text for caveat in self.run.warnings]

    def words(
        self, *, size: str | None = None, model: str | None = None, corpus: str | None = None
    ) -> pa.Table:
        """Read the per-word table from the folder: all of it, or one size, model or corpus."""
        import pyarrow.parquet as pq

        if not self.run.models:
            raise InputError("this run has no values for word types", fix=_ONLY_TOKENS)
        known = {
            "size": list(self.run.spec["sizes"]),
            "model": list(self.run.models),
            "corpus": [own.name for own in self.run.corpora],
        }
        given = {"size": size, "model": model, "corpus": corpus}
        wanted = [(key, "=", name) for key, name in given.items() if name is not None]
        for key, _, name in wanted:
            if name not in known[key]:
                cause = f"the run has no {key} `{name}`"
                raise InputError(cause, fix=did_you_mean(name, known[key]))
        return pq.read_table(self.folder / "words", filters=wanted or None)

    def samples(self) -> pa.Table:
        """Read the analysed words, with their outcomes and each model's values."""
        import pyarrow.parquet as pq

        if not any(analysis.selections for analysis in self.run.analyses):
            raise InputError("this run analysed no word types", fix=_ONLY_TOKENS)
        return pq.read_table(self.folder / "samples.parquet")

    def to_pandas(self) -> Any:
        """Return the correlations as a pandas ``DataFrame``."""
        return self.correlations.to_pandas()

    def figures(self) -> dict[str, Figure]:
        """Draw the figures anew, by the names of their files, to restyle and save."""
        from ngramlab.report.contents import charts_of, contents_of

        charts = charts_of(contents_of(self.run).sections)
        return {chart.name: chart.draw() for chart in charts}

    def __repr__(self) -> str:
        return f"<Results in {self.folder}: {self.verdict}>"

    def _repr_html_(self) -> str:
        from ngramlab.report.page import notebook_html

        return notebook_html(self.run)


@dataclass(frozen=True)
class ComparedRuns:
    """Several runs' correlations in one table and one figure."""

    correlations: pa.Table
    figure: Figure
    #: By run, the warnings that one of its settings looks wrong.
    wrong_settings: dict[str, list[str]]
    #: The answers for all the runs together.
    findings: Findings
