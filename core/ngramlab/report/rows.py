"""The correlations table as plain rows."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import pyarrow as pa

from ngramlab.report.findings import CORRELATIONS
from ngramlab.report.wording import level_name, listed, some_names

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Row:
    """One comparison of the two predictors. See `CORRELATIONS`; undefined numbers are NaN."""

    experiment: str
    analysis: str
    outcome: str
    size: str
    model: str
    top: int | None
    words: int
    coverage: float
    kind: str
    rho_unigram: float
    rho_context: float
    difference: float
    low: float
    high: float
    verdict: str
    rho_unigram_low: float
    rho_unigram_high: float
    rho_context_low: float
    rho_context_high: float
    weighting: str | None
    partial: str | None
    level: float
    order: int | None
    shuffled: bool
    held_out: int | None
    min_count: int | None
    note: str | None
    #: `shuffled` or `held-out` if the row is a control, and so is not counted as evidence.
    control: str | None


def distinct_rows(correlations: pa.Table) -> list[Row]:
    """Return each comparison once: tops beyond the vocabulary all select the same words."""
    floats = {field.name for field in CORRELATIONS if field.type == pa.float64()}
    records = correlations.select(CORRELATIONS.names).to_pylist()
    with_evidence = {
        (r["experiment"], r["analysis"]) for r in records if not (r["shuffled"] or r["held_out"])
    }

    def control(record: dict[str, Any]) -> str | None:
        if record["shuffled"]:
            return "shuffled"
        # With no other model on real text, a held-out one is what the analysis is about.
        is_spare = (record["experiment"], record["analysis"]) in with_evidence
        return "held-out" if record["held_out"] and is_spare else None

    rows = (
        Row(**r | {name: math.nan for name in floats if r[name] is None}, control=control(r))
        for r in records
    )
    same = grouped(rows, lambda r: (*question(r), r.size, r.model, r.words, r.kind, r.partial))
    return [repeats[0] for repeats in same.values()]


def question(row: Row) -> tuple[str, str, str]:
    """Return what the rows that answer one question have in common."""
    return row.experiment, row.analysis, row.outcome


def control_kinds(rows: Iterable[Row], conjunction: str = "and") -> str:
    """Name the kinds of control among the rows; the text is empty if there is none."""
    kinds = distinct(row.control for row in rows if row.control)
    return listed(kinds, conjunction) if kinds else ""


def coverage_bases(rows: list[Row]) -> list[str]:
    """Say what coverage is a share of, wherever that is not all of a size's tokens."""

    def base(row: Row) -> str:
        fitted = " of the fitted folds" * bool(row.held_out)
        return fitted + " left after truncation" * ((row.min_count or 1) > 1)

    bases = grouped((row for row in rows if math.isfinite(row.coverage)), base)
    return [
        f"of the tokens{text}" + f" for {some_names(row.model for row in own)}" * (len(bases) > 1)
        for text, own in bases.items()
        if text
    ]


def coverage_notes(rows: list[Row]) -> list[str]:
    """Return `coverage_bases` as a sentence for the foot of a table, if there are any."""
    bases = coverage_bases(rows)
    return [f"Coverage is a share {listed(bases)}."] if bases else []


def variants(rows: Iterable[Row]) -> list[str]:
    """Return the variants of the partial correlation, in the spec's order."""
    return distinct(row.partial for row in rows if row.partial)


def interval_level(rows: Iterable[Row]) -> str | None:
    """Name the level of the intervals, or return None if there are none."""
    bounded = (r for r in rows if any(map(math.isfinite, (r.rho_unigram_low, r.rho_context_low))))
    levels = distinct(level_name(row.level) for row in bounded)
    return listed(levels, "or") if levels else None


def with_first_variant(rows: list[Row]) -> list[Row]:
    """Keep the plain rows, and one variant of the partial ones."""
    kept = {None, *variants(rows)[:1]}
    return [row for row in rows if row.partial in kept]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Group items, keeping the order in which they come."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def distinct(keys: Iterable[Key]) -> list[Key]:
    """Drop repeats, keeping the order."""
    return list(dict.fromkeys(keys))
