"""The rows of `correlations.tsv`, from which all answers, tables and figures are made."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_args, get_type_hints

import pyarrow as pa

import ngramlab
from ngramlab.prose import capitalized, distinct, grouped, level_name, listed, quoted, some_names
from ngramlab.stats.comparison import Comparison

#: Why a verdict that the interval gave was withdrawn.
TOO_SMALL = "the text is too small to tell"
ONE_FOLD_DECIDES = "the sign changes when one fold is left out"
BOTH_NEGATIVE = "both correlations are negative"
#: Marks a cross-validated verdict that stands, but could not be put to the first two checks.
UNTESTED = "the folds were not at hand"


@dataclass(frozen=True, kw_only=True)
class Row(Comparison):
    """One comparison of a predictor with its baseline, and where it stands in the study.

    ``rho_unigram`` is the baseline's and ``rho_context`` the predictor's. Likewise the verdict
    `frequency` favours the baseline, and `context` the predictor.
    """

    experiment: str
    analysis: str
    outcome: str  # its label, unique within the analysis
    size: str
    model: str
    top: int | None  # words asked for; None for all that pass the filters
    coverage: float  # the words' share of the tokens, 0 to 1; NaN if unknown
    level: float  # of the intervals, such as 0.99
    note: str | None = None  # why a number is undefined, or replicates were dropped
    corpus: str
    tokens: int | None = None
    baseline: str = ngramlab.FREQUENCY  # or a model's name
    evidence: str = "direct"
    doubt: str | None = None  # why the verdict was withdrawn, or could not be checked
    # What sentences call the predictor, the baseline and the outcome.
    predictor: str
    baseline_label: str = ngramlab.FREQUENCY
    outcome_label: str
    negated: str | None = None  # which of those three were negated, as in "predictor, outcome"
    # The settings of an n-gram model.
    order: int | None = None
    smoothing: str | None = None
    weighting: str | None = None
    direction: str | None = None
    min_count: int | None = None
    held_out: int | None = None
    shuffled: bool = False
    cross_validated: bool = False
    # If the corpus is a group: of which corpus, by which field, its value, and its range's ends.
    parent: str | None = None
    group_by: str | None = None
    group: str | None = None
    range_start: float | None = None
    range_end: float | None = None

    @property
    def has_named_parent(self) -> bool:
        """Whether it is a group of one of `corpora`, and not of a spec's only, nameless corpus."""
        return bool(self.group) and self.corpus != self.group

    def is_negated(self, role: Literal["predictor", "baseline", "outcome"]) -> bool:
        return role in (self.negated or "")

    @property
    def outcome_title(self) -> str:
        """The outcome as a figure's heading."""
        return capitalized(self.outcome_label) + (
            " (negated)" if self.is_negated("outcome") else ""
        )

    @property
    def is_control(self) -> bool:
        return self.evidence == "control"

    @property
    def is_withdrawn(self) -> bool:
        """Whether the interval gave a verdict that then failed a check."""
        return self.verdict == "undecided" and (self.low > 0 or self.high < 0)

    @property
    def favours(self) -> str | None:
        """What sentences call the side that won, if one did."""
        return {"context": self.predictor, "frequency": self.baseline_label}.get(self.verdict)

    @property
    def short_predictor(self) -> str:
        """A word for the predictor, where there is no room for its label."""
        return "context" if self.order and self.baseline == ngramlab.FREQUENCY else self.model

    @property
    def badge(self) -> ngramlab.Badge:
        """The verdict, by the name of the side that won."""
        if self.verdict == "context":
            return ngramlab.Badge(self.short_predictor, "predictor")
        if self.verdict == "frequency":
            return ngramlab.Badge(self.baseline, "baseline")
        return ngramlab.Badge(self.verdict)


COLUMNS = """
    experiment analysis outcome size model top words coverage kind rho_unigram rho_context
    difference low high verdict rho_unigram_low rho_unigram_high rho_context_low rho_context_high
    weighting partial level order shuffled held_out min_count note corpus tokens baseline predictor
    smoothing direction cross_validated evidence doubt favours baseline_label outcome_label
    parent group_by group range_start range_end negated
""".split()  # noqa: SIM905


@cache
def schema() -> pa.Schema:
    """Return the table's columns, with the types that ``Row`` gives them."""
    hints, types = get_type_hints(Row), {float: pa.float64(), int: pa.int64(), bool: pa.bool_()}

    def arrow_type(name: str) -> pa.DataType:
        hint = hints.get(name, str)
        if members := get_args(hint):  # as in `int | None`
            hint = members[0]
        return types.get(hint, pa.string())

    return pa.schema([(name, arrow_type(name)) for name in COLUMNS])


def as_table(rows: Sequence[Row]) -> pa.Table:
    """Return the rows as the table that is saved."""
    columns = {name: [getattr(row, name) for row in rows] for name in COLUMNS}
    columns["coverage"] = [None if math.isnan(share) else share for share in columns["coverage"]]
    return pa.table(columns, schema())


def rows_from_text(table: pa.Table) -> list[Row]:
    """Read saved tables back. Those of the first release end at the column `note`."""
    fields = [field for field in schema() if field.name in table.column_names]
    typed = pa.table({field.name: table[field.name].cast(field.type) for field in fields})
    floats = [name for name, hint in get_type_hints(Row).items() if hint is float]
    rows = []
    for record in typed.to_pylist():
        given = {name: value for name, value in record.items() if value is not None}
        given.pop("favours", None)
        absent: dict[str, Any] = dict.fromkeys(floats, math.nan) | {"top": None, "partial": None}
        rows.append(Row(**(absent | _implied(record) | given)))
    return rows


def _implied(record: dict[str, Any]) -> dict[str, Any]:
    """Work out the columns that the first release did not write."""
    evidence = "in-sample" if record["order"] else "direct"
    if record["shuffled"] or record["held_out"]:
        evidence = "control" if record["shuffled"] else "held-out"
    return {
        "corpus": record["experiment"],
        "evidence": evidence,
        "predictor": "surprisal in context" if record["order"] else quoted(record["model"]),
        "outcome_label": record["outcome"],
    }


def without_repeats(rows: Iterable[Row]) -> list[Row]:
    """Return each comparison once: tops beyond the vocabulary all select the same words."""
    same = grouped(
        rows,
        lambda r: (
            r.experiment,
            r.corpus,
            r.analysis,
            r.outcome,
            r.size,
            r.model,
            r.words,
            r.partial,
        ),
    )
    return [repeats[0] for repeats in same.values()]


def largest(rows: Sequence[Row], field: Literal["tokens", "words"]) -> list[Row]:
    """Keep the rows of each model's largest size (`tokens`) or top (`words`) in each corpus."""
    kept = []
    for own in grouped(rows, lambda r: (r.corpus, r.analysis, r.outcome, r.model)).values():
        most = max(getattr(row, field) or 0 for row in own)
        kept += [row for row in own if (getattr(row, field) or 0) == most]
    return kept


def coverage_bases(rows: Sequence[Row]) -> list[str]:
    """Say what coverage is a share of, wherever that is not all of a size's tokens."""

    def base(row: Row) -> str:
        fitted = " of the fitted folds" if row.held_out else ""
        return f"{fitted} left after truncation" if (row.min_count or 1) > 1 else fitted

    bases = grouped((row for row in rows if math.isfinite(row.coverage)), base)
    return [
        f"of the tokens{text}"
        + (f" for {some_names(row.model for row in own)}" if len(bases) > 1 else "")
        for text, own in bases.items()
        if text
    ]


def withdrawal_reasons(rows: Iterable[Row]) -> str:
    """List why verdicts were withdrawn. At least one of the rows must have been."""
    return listed(distinct(str(row.doubt) for row in rows if row.is_withdrawn), "or")


def variants(rows: Iterable[Row]) -> list[str]:
    """Return the variants of the partial correlation, in the spec's order."""
    return distinct(row.partial for row in rows if row.partial)


def interval_level(rows: Iterable[Row]) -> str | None:
    """Name the level of the intervals, or return None if there are none."""
    bounded = (r for r in rows if any(map(math.isfinite, (r.rho_unigram_low, r.rho_context_low))))
    levels = distinct(level_name(row.level) for row in bounded)
    return listed(levels, "or") if levels else None


def with_first_variant(rows: Sequence[Row]) -> list[Row]:
    """Keep the plain rows, and of each run one variant of the partial ones."""
    runs = grouped(rows, lambda row: row.experiment)
    kept = {run: {None, *variants(own)[:1]} for run, own in runs.items()}
    return [row for row in rows if row.partial in kept[row.experiment]]


def model_title(row: Row) -> str:
    """Name a row's model, and say if it is a control or was negated."""
    if row.is_control:
        return f"{row.model} (control)"
    return f"{row.model} (negated)" if row.is_negated("predictor") else row.model


def negation_notes(rows: Sequence[Row]) -> list[str]:
    """Say which variables were negated, so that nobody publishes a correlation's wrong sign."""
    negated = distinct(
        [
            *(row.outcome_label for row in rows if row.is_negated("outcome")),
            *(row.predictor for row in rows if row.is_negated("predictor")),
            *(row.baseline_label for row in rows if row.is_negated("baseline")),
        ]
    )
    return [f"The values of {listed(negated)} are negated, to rise with rarity."] if negated else []
