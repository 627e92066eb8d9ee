"""What `ngramlab.run` and `ngramlab.compare` return."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ngramlab.errors import InputError, did_you_mean
from ngramlab.experiment.record import sample_rows
from ngramlab.report.findings import Findings
from ngramlab.report.verdict import verdict_sentence

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Results:
    """A finished run. Its tables are Arrow tables; Jupyter shows it as a short report."""

    findings: Findings
    #: Where `report.html` and the other files are.
    folder: Path

    @property
    def correlations(self) -> pa.Table:
        """A row for each comparison of the two predictors, as in `correlations.tsv`."""
        return self.findings.correlations

    @property
    def scores(self) -> pa.Table:
        """Petrini et al.'s optimality scores and Kendall's tau, for each largest top."""
        return pa.Table.from_pylist(sample_rows(self.findings))

    @property
    def verdict(self) -> str:
        """The answer, in a sentence for each analysis and outcome."""
        return verdict_sentence(self.correlations)

    @property
    def warnings(self) -> list[str]:
        """What bears on the conclusion, as in the report."""
        from ngramlab.report.caveats import caveats
        from ngramlab.report.rows import distinct_rows

        return [caveat.text for caveat in caveats(self.findings, distinct_rows(self.correlations))]

    def words(self, *, size: str | None = None, model: str | None = None) -> pa.Table:
        """Read the per-word table from the folder: all of it, or one size or model."""
        import pyarrow.parquet as pq

        known = {
            "size": list(self.findings.spec["sizes"]),
            "model": [model.name for model in self.findings.models],
        }
        asked = {k: name for k, name in {"size": size, "model": model}.items() if name is not None}
        for key, name in asked.items():
            if name not in known[key]:
                raise InputError(
                    f"the run has no {key} `{name}`", fix=did_you_mean(name, known[key])
                )
        wanted = [(key, "=", name) for key, name in asked.items()]
        return pq.read_table(self.folder / "words", filters=wanted or None)

    def to_pandas(self) -> Any:
        """Return the correlations as a pandas ``DataFrame``."""
        return self.correlations.to_pandas()

    def figures(self) -> dict[str, Figure]:
        """Draw the figures anew, by the names of their files, to restyle and save."""
        from ngramlab.report.figures import draw_figures

        return draw_figures(self.findings)

    def __repr__(self) -> str:
        return f"<Results in {self.folder}: {self.verdict}>"

    def _repr_html_(self) -> str:
        from ngramlab.report.page import notebook_html

        return notebook_html(self.findings)


@dataclass(frozen=True)
class ComparedRuns:
    """Several runs' correlations in one table and one figure."""

    correlations: pa.Table
    figure: Figure
    #: By run, the notices that lead its report.
    wrong_settings: dict[str, list[str]]
