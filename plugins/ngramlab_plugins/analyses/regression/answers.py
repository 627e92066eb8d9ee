"""Says in words what the regressions found, and how they were run."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import ngramlab
from ngramlab import prose
from ngramlab.stats.regression import BLOCKS, FOLDS, Gain
from ngramlab_plugins.analyses.regression.dataset import term_name
from ngramlab_plugins.analyses.regression.results import DOUBTFUL, Fit, ModelGain, deciding

ADDS = ngramlab.Badge("adds", "predictor")
UNCLEAR = ngramlab.Badge("no clear gain")
UNDEFINED = ngramlab.Badge("not fitted")
_MOST_REMARKS = 6


def verdict(gain: Gain) -> ngramlab.Badge:
    """Judge a gain by whether its interval lies above 0."""
    if math.isnan(gain.mean):
        return UNDEFINED
    return ADDS if gain.low > 0 else UNCLEAR


def digits_for(values: Sequence[float], significant: int = 3) -> int:
    """Return the decimals that give the largest of some values so many digits."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0) or 1
    return min(max(significant - 1 - math.floor(math.log10(largest)), 0), 12)


def _controls(fit: Fit) -> str:
    return prose.listed(fit.controls.values()) if fit.controls else "the mean alone"


def answers(fits: Sequence[Fit], study: ngramlab.Study) -> Iterator[ngramlab.Answer]:
    """Answer for each outcome, from each corpus's largest size and top."""
    main = [fit for fit in fits if fit.place.is_main and fit.gains]
    for outcome, own in prose.grouped(main, lambda fit: fit.outcome_label).items():
        where = f" in the analysis {prose.quoted(study.name)}" if study.has_siblings else ""
        subject = f"the prediction of {outcome}{where} beyond {_controls(own[0])}"
        every = [gain for fit in own for gain in fit.gains if gain.kind == "gain"]
        names = {gain.model for gain in deciding(every) or every}
        by_model = prose.grouped((g for g in every if g.model in names), lambda gain: gain.model)
        tally = Counter(verdict(gain.gain) for gains in by_model.values() for gain in gains)
        headline = "Yes." if len(tally) == 1 else "In part."
        corpora = len({fit.place.corpus for fit in own})
        if corpora > 1:
            sentence, remarks = _across_corpora(by_model, subject), []
        else:
            sentence = _of_one_corpus([gains[0] for gains in by_model.values()], subject)
            remarks = [text for fit in own for text in _details(fit, names, study)]
        question = "Do the predictors" if len(names) > 1 else f"Does {prose.some_names(names)}"
        yield ngramlab.Answer(
            question=f"{question} improve {subject}?",
            sentence=" ".join([sentence, *_falling(own, names, corpora), *_doubts(every, names)]),
            headline=headline if ADDS in tally else "Not clearly.",
            remarks=[*remarks, *_left_out(every, names)],
            tally=dict(tally),
        )


def _of_one_corpus(gains: Sequence[ModelGain], subject: str) -> str:
    adding = [own.model for own in gains if verdict(own.gain) == ADDS]
    others = [own.model for own in gains if verdict(own.gain) != ADDS]
    if not adding:
        verb = "do" if len(others) > 1 else "does"
        return f"{prose.some_names(others)} {verb} not clearly improve {subject}."
    verb = "each improve" if len(adding) > 1 else "improves"
    text = f"{prose.some_names(adding)} {verb} {subject}"
    return f"{text}; for {prose.some_names(others)} that is not clear." if others else f"{text}."


def _across_corpora(by_model: dict[str, list[ModelGain]], subject: str) -> str:
    shares = {
        model: f"in {sum(verdict(g.gain) == ADDS for g in gains) or 'none'} of {len(gains)} corpora"
        for model, gains in by_model.items()
    }
    parts = [
        f"by {prose.some_names(models)} {share}"
        for share, models in prose.grouped(shares, shares.__getitem__).items()
    ]
    return f"{prose.capitalized(subject)} is clearly improved {prose.listed(parts)}."


def _amount(gain: Gain, fit: Fit, study: ngramlab.Study) -> str:
    digits = digits_for([gain.low, gain.high])
    interval = f"{prose.level_name(study.statistics.level)} interval"
    return (
        f"{prose.decimal(gain.mean, digits)} nats a {fit.noun}, {interval} "
        f"{prose.interval(gain.low, gain.high, digits)}"
    )


def _details(fit: Fit, names: set[str], study: ngramlab.Study) -> Iterator[str]:
    gains = [own for own in fit.gains if own.model in names and verdict(own.gain) != UNDEFINED]
    ranked = sorted((own for own in gains if own.kind == "gain"), key=lambda own: -own.gain.mean)
    if ranked:
        start = "The largest gain, that of {}, is" if len(ranked) > 1 else "The gain of {} is"
        amount = _amount(ranked[0].gain, fit, study)
        yield f"{start.format(prose.quoted(ranked[0].model))} {amount}."
    if len(ranked) > 1 and verdict(ranked[0].gain) == ADDS:
        best_two = ranked[0].model, ranked[1].model
        for own in fit.comparisons:
            if own.kind == "difference" and (own.model, own.against) == best_two:
                how = "clearly" if verdict(own.gain) == ADDS else "not clearly"
                yield f"It is {how} ahead of the runner-up, {prose.quoted(own.against)}."
    for own in [own for own in fit.gains if own.kind == "unique"][:_MOST_REMARKS]:
        if verdict(own.gain) != UNDEFINED:
            amount = _amount(own.gain, fit, study)
            yield f"Beyond the other predictors, {prose.quoted(own.model)} gains {amount}."


def _falling(fits: Sequence[Fit], names: set[str], corpora: int) -> Iterator[str]:
    """Point out negative slopes, since a gain does not tell which way a predictor works."""
    falling = [
        (term.variable, fit.place.corpus)
        for fit in fits
        for term in fit.terms
        if term.role == "predictor" and not term.lag and term.high < 0
        if any(own.model == term.model and verdict(own.gain) == ADDS for own in fit.gains)
        if term.model in names
    ]
    for name, own in list(prose.grouped(falling, lambda pair: pair[0]).items())[:_MOST_REMARKS]:
        where = f" in {prose.named('corpus', (pair[1] for pair in own))}" if corpora > 1 else ""
        yield (
            f"The slope of {prose.quoted(name)} is negative{where}: all else being equal, higher "
            "values go with a smaller outcome."
        )


def _left_out(gains: Sequence[ModelGain], names: set[str]) -> Iterator[str]:
    if others := [own.model for own in gains if own.model not in names]:
        yield (
            f"The answer leaves out {prose.named('model', others)}: in-sample values, weak "
            "estimators and shuffled controls do not decide it."
        )


def _doubts(gains: Sequence[ModelGain], names: set[str]) -> Iterator[str]:
    if resting := [own.model for own in gains if own.model in names and own.evidence in DOUBTFUL]:
        yield (
            f"The values of {prose.some_names(resting)} are in-sample, weakly estimated or "
            "shuffled. Confirm the answer with a smoothed, cross-validated model."
        )


def _unfitted(fits: Sequence[Fit], *, lagged: bool) -> str:
    """Name the terms that were left out, among the lags or else among the rows' own values."""
    fits_of = Counter(own for fit in fits for own in fit.unfitted if bool(own.lag) == lagged)
    kinds = prose.grouped(fits_of, lambda own: (fits_of[own] < len(fits), own.reason))
    phrases = []
    for (is_partial, reason), terms in sorted(kinds.items()):
        names = prose.listed(prose.quoted(term_name(own.variable, own.lag)) for own in terms)
        phrases.append(f"the {reason} {names}{' in some regressions' if is_partial else ''}")
    return ", and ".join(phrases)


def earlier_positions(fits: Sequence[Fit]) -> str:
    """Complete "Each term also enters for ...", and name the lags that did not."""
    positions = f"{fits[0].lags} positions" if fits[0].lags > 1 else "position"
    exceptions = _unfitted(fits, lagged=True)
    return f"the {positions} before" + (f" (except for {exceptions})" if exceptions else "")


def unfitted_terms(fits: Sequence[Fit]) -> Iterator[str]:
    """Name the terms other than lags that were left out, in a sentence if there are any."""
    if terms := _unfitted(fits, lagged=False):
        yield f"The fits left out {terms}."


def _added(fits: Sequence[Fit], *, together: bool) -> str:
    """Say which predictors joined the controls, and how."""
    names = prose.distinct(name for fit in fits for name in fit.predictors)
    if not together or len(names) == 1:
        return f"{prose.listed(names)} added{' in turn' if len(names) > 1 else ''}"
    # Models with counts of their own have their own words, and so their own regression.
    groups = prose.distinct(prose.listed(fit.predictors) for fit in fits)
    return f"{', or '.join(groups)} added together"


def methods(fits: Sequence[Fit], study: ngramlab.Study, *, together: bool) -> str:
    """Describe the statistics for an article."""
    first, noun = fits[0], fits[0].noun
    outcomes = prose.listed(prose.distinct(fit.outcome_label for fit in fits))
    added = _added(fits, together=together)
    sentences = [
        f"We regressed {outcomes} on {_controls(first)} by least squares, and again with {added}."
    ]
    if first.lags:
        sentences.append(
            f"To allow for spillover, controls and predictors also entered for "
            f"{earlier_positions(fits)}, so an item’s first words have no complete row."
        )
    sentences += unfitted_terms(fits)
    main = [fit for fit in fits if fit.place.is_main] or fits
    used = f"{prose.span(fit.rows for fit in main)} {noun}s"
    if any(fit.left_out for fit in main):
        left_out = prose.span(fit.left_out for fit in main)
        sentences.append(f"The fits used the {used} that had every value; {left_out} did not.")
    else:
        sentences.append(f"The fits used all {used}.")
    folds = (
        f"drawn at random with seed {study.seed}" if first.has_random_folds else "taken in order"
    )
    sentences.append(
        f"A gain (ΔLL) is the mean rise in a held-out {noun}’s Gaussian log density, over {FOLDS} "
        f"folds {folds}."
    )
    in_items = [fit.clusters for fit in fits if fit.cluster_kind == "items"]
    items = prose.span(in_items) if in_items else "the"
    bases = {
        "rows": f"the {noun}s’ gains, and standard errors are HC3",
        "items": f"the summed gains of {items} items, and standard errors are clustered by item",
        "blocks": f"the summed gains of {BLOCKS} blocks of consecutive {noun}s, and standard "
        "errors are clustered by block",
    }
    level = prose.level_name(study.statistics.level)
    basis = "; or on ".join(prose.distinct(bases[fit.cluster_kind] for fit in fits if fit.clusters))
    sentences.append(f"Its {level} interval and one-sided p are from Student’s t on {basis}.")
    kinds = {own.kind for fit in fits for own in fit.comparisons}
    if "unique" in kinds:
        sentences.append(
            "Each predictor’s gain beyond the others was tested in the same way, against a "
            "regression that lacked only that predictor" + (" and its lags." if first.lags else ".")
        )
    if "difference" in kinds:
        sentences.append("The difference between two predictors’ gains was tested in the same way.")
    return " ".join(sentences)
