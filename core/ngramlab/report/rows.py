"""The correlations table as plain rows."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import pyarrow as pa

from ngramlab.report.findings import CORRELATIONS
from ngramlab.report.wording import level_name, listed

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
    note: str | None


def distinct_rows(correlations: pa.Table) -> list[Row]:
    """Return each comparison once: tops beyond the vocabulary all select the same words."""
    floats = {field.name for field in CORRELATIONS if field.type == pa.float64()}
    rows = (
        Row(**record | {name: math.nan for name in floats if record[name] is None})
        for record in correlations.select(CORRELATIONS.names).to_pylist()
    )
    same = grouped(rows, lambda r: (*question(r), r.size, r.model, r.words, r.kind, r.partial))
    return [repeats[0] for repeats in same.values()]


def question(row: Row) -> tuple[str, str, str]:
    """Return what the rows that answer one question have in common."""
    return row.experiment, row.analysis, row.outcome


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
