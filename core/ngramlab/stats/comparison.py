"""Compares two predictors' correlations with an outcome, with an interval and a verdict."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, isnan
from typing import Literal

from ngramlab.errors import InputError, did_you_mean
from ngramlab.lazy import Floats, np
from ngramlab.progress import Advance
from ngramlab.stats.complete_rows import CompleteRows, Models, model_groups, sharing_draws
from ngramlab.stats.intervals import MAX_UNDEFINED_PERCENT, bias_corrected

PARTIALS = ("ranks-first", "semi-partial", "raw-residuals")
_FEWEST_WORDS = {"plain": 3, "partial": 4}
Verdict = Literal["context", "frequency", "undecided", "undefined"]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Two correlations with one outcome, and their difference. What is undefined is NaN."""

    kind: Literal["plain", "partial"]
    partial: str | None
    words: int  #: Rows that entered.
    dropped: int = 0  #: Rows left out for a missing or infinite value.
    rho_unigram: float
    rho_context: float
    difference: float  #: ``rho_context - rho_unigram``
    low: float
    high: float
    rho_unigram_low: float
    rho_unigram_high: float
    rho_context_low: float
    rho_context_high: float
    verdict: Verdict
    reason: str | None = None  #: Why the verdict is ``undefined``.
    undefined_replicates: int = 0  #: Replicates of the difference that were left out.


@dataclass(frozen=True)
class BootstrapSettings:
    """Which partial correlations to compute, and how to find the intervals."""

    partials: Sequence[str]
    replications: int
    level: float
    seed: int
    workers: int

    def __post_init__(self) -> None:
        for partial in self.partials:
            if partial not in PARTIALS:
                cause = f"there is no partial correlation `{partial}`"
                raise InputError(cause, fix=did_you_mean(partial, PARTIALS))
        for name, value in {"replications": self.replications, "seed": self.seed}.items():
            if value < 0:
                raise InputError(f"`{name}` is {value}, but must be 0 or more")
        if not 0 < self.level < 1:
            cause = f"`level` is {self.level}, but must lie between 0 and 1"
            raise InputError(cause, fix="write 0.99 for 99%.")


def compare_predictors(
    outcome: Floats,
    models: Models,
    *,
    partials: Sequence[str],
    replications: int,
    level: float,
    seed: int,
    workers: int,
    advance: Advance = lambda n: None,
) -> dict[str, list[Comparison]]:
    """Return, per model, the plain comparison and then one for each of ``partials``.

    A model is its (baseline, predictor), such as unigram bits and context bits. The amounts passed
    to ``advance`` add up to ``replications``. With too few replications there are no intervals, and
    the verdict is ``undefined``.
    """
    settings = BootstrapSettings(partials, replications, level, seed, workers)
    return compare_in_samples([(outcome, models)], settings, advance)[0]


def compare_in_samples(
    samples: Sequence[tuple[Floats, Models]], settings: BootstrapSettings, advance: Advance
) -> list[dict[str, list[Comparison]]]:
    """Do ``compare_predictors`` for each outcome and its models.

    The results are those of separate calls, but samples of one length share their draws.
    """
    variants = list(dict.fromkeys(settings.partials))
    groups = [group for i, sample in enumerate(samples) for group in model_groups(i, *sample)]
    found: list[dict[str, list[Comparison]]] = [{name: [] for name in own} for _, own in samples]
    done = 0

    def count(replicates: int) -> None:
        """Report whole replications, each of which is done once for every group."""
        nonlocal done
        advance((done + replicates) // len(groups) - done // len(groups))
        done += replicates

    for together in sharing_draws(groups):
        rows = [group.rows(*samples[group.sample]) for group in together]
        results = _correlate(rows, variants, settings, count)
        for group, own_rows, own_rhos in zip(together, rows, results, strict=True):
            for names, model, rhos in zip(group.members, own_rows, own_rhos, strict=True):
                by_variant = dict(zip([None, *variants], rhos, strict=True))
                compared = [
                    _compare(model, partial, by_variant[partial], settings.level)
                    for partial in [None, *settings.partials]
                ]
                for name in names:
                    found[group.sample][name] += compared
    return found


def fewest_replications(level: float) -> int:
    """Return the number of replications that puts one of them beyond each end of an interval.

    >>> fewest_replications(0.99), fewest_replications(0.8)
    (200, 10)
    """
    return ceil(round(2 / (1 - level), 6))


def _correlate(
    groups: Sequence[Sequence[CompleteRows]],
    partials: Sequence[str],
    settings: BootstrapSettings,
    advance: Callable[[int], None],
) -> list[Floats]:
    """Bootstrap groups of models that all have the same number of words."""
    from ngramlab.stats.bootstrap import bootstrap
    from ngramlab.stats.correlations import Correlations

    replications = settings.replications
    if len(groups[0][0].outcome) < _FEWEST_WORDS["plain"]:
        advance(replications * len(groups))
        shape = (1 + len(partials), 2, 1 + replications)
        return [np.full((len(group), *shape), np.nan) for group in groups]
    prepared = [
        Correlations(group[0].outcome, [(own.baseline, own.predictor) for own in group], partials)
        for group in groups
    ]
    return bootstrap(
        prepared, replications, settings.seed, settings.workers, lambda n: advance(n * len(groups))
    )


def _compare(sample: CompleteRows, partial: str | None, rhos: Floats, level: float) -> Comparison:
    """Sum up the baseline's and the predictor's ρ: in the sample, and then in each replicate."""
    kind: Literal["plain", "partial"] = "plain" if partial is None else "partial"
    words = len(sample.outcome)
    if words < _FEWEST_WORDS[kind]:
        rhos = np.full_like(rhos, np.nan)
    series = np.array([*rhos, rhos[1] - rhos[0]]) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
    rho_unigram, rho_context, difference = series[:, 0].tolist()
    replicates = series[2, 1:]
    is_enough = len(replicates) >= fewest_replications(level)
    unigram, context, (low, high) = (
        bias_corrected(row[0], row[1:], level) if is_enough else (np.nan, np.nan) for row in series
    )
    undefined = int(np.count_nonzero(np.isnan(replicates)))
    reason = None
    if isnan(difference):
        reason = _why_no_difference(sample, kind)
    elif not len(replicates):
        reason = "there are no bootstrap replications"
    elif not is_enough:
        reason = (
            f"an interval at the level {level:g} needs at least {fewest_replications(level):,} "
            f"bootstrap replications, and there are {len(replicates):,}"
        )
    elif isnan(low):
        reason = (
            f"the difference is undefined in {undefined:,} of {len(replicates):,} resamples, "
            f"which is more than {MAX_UNDEFINED_PERCENT}%"
        )
    return Comparison(
        kind=kind,
        partial=partial,
        words=words,
        dropped=len(sample.is_kept) - words,
        rho_unigram=rho_unigram,
        rho_context=rho_context,
        difference=difference,
        low=low,
        high=high,
        rho_unigram_low=unigram[0],
        rho_unigram_high=unigram[1],
        rho_context_low=context[0],
        rho_context_high=context[1],
        verdict=_verdict(low, high),
        reason=reason,
        undefined_replicates=undefined,
    )


def _verdict(low: float, high: float) -> Verdict:
    if isnan(low):
        return "undefined"
    return "context" if low > 0 else "frequency" if high < 0 else "undecided"


def _why_no_difference(sample: CompleteRows, kind: str) -> str:
    words, fewest = len(sample.outcome), _FEWEST_WORDS[kind]
    if words < fewest:
        return f"a {kind} correlation needs {fewest} words with all values, and there are {words}"
    columns = {
        "outcome": sample.outcome,
        "baseline": sample.baseline,
        "predictor": sample.predictor,
    }
    for label, column in columns.items():
        if column.min() == column.max():
            return f"the {label} is the same for every word"
    return "one predictor fully explains the other or the outcome, so nothing is left to correlate"
