"""Signs of a wrong setting, and other warnings that only the run itself can see."""

from collections.abc import Iterator, Sequence

import numpy as np

from ngramlab.experiment.plan import Plan
from ngramlab.experiment.scenario import Scenario
from ngramlab.report.findings import Caveat, SizeFacts

#: A filter or an outcome is judged on the most frequent words that it is given, as even the right
#: dictionary lacks most rare ones.
JUDGED_WORDS = 1000
#: Of German words, the German dictionary knows 96%, and the Dutch and Swedish ones up to 18%.
ALMOST_NOTHING = 0.25
UNEVEN = 0.2
_CHECK = "Check the corpus's `language`, and the file, column and encoding that it reads."


def refuse_empty(plan: Plan, scenarios: Sequence[Scenario]) -> None:
    """Stop where an analysis has no word to correlate, whatever the size and the model."""
    for name, analysis in plan.spec.analyses.items():
        samples = [scenario.sample for scenario in scenarios if scenario.name == name]
        passed = max(int(sample.passed.max(initial=0)) for sample in samples)
        if passed < len(analysis.filters):
            cause = f"the filter `{analysis.filters[passed].name}` leaves `{name}` with no word"
            raise plan.document.error(("analyses", name, "filters", passed), cause, _lower(_CHECK))
        for index, outcome in enumerate(samples[0].outcomes):
            if all(np.isnan(sample.outcomes[outcome]).all() for sample in samples):
                cause = f"the outcome `{outcome}` has a value for no word of `{name}`"
                place = ("analyses", name, "outcomes", index)
                raise plan.document.error(place, cause, _lower(_CHECK))


def _lower(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def caveats(plan: Plan, scenarios: Sequence[Scenario], sizes: Sequence[SizeFacts]) -> list[Caveat]:
    found = [Caveat(text=text, wrong_setting=True) for text in plan.wrong_settings]
    found += _uneven_sizes(plan, sizes)
    for name in plan.spec.analyses:
        own = [scenario for scenario in scenarios if scenario.name == name]
        fullest = max(own, key=lambda scenario: (plan.sizes[scenario.size], len(scenario.ranking)))
        found += [Caveat(text=text, wrong_setting=True) for text in _poor_matches(fullest)]
        found += _short_tops(own)
    return found


def _uneven_sizes(plan: Plan, sizes: Sequence[SizeFacts]) -> Iterator[Caveat]:
    for size in sizes:
        expected = size.folds / plan.folds
        if abs(size.share / expected - 1) > UNEVEN:
            yield Caveat(
                text=f"The size “{size.name}” has {expected:.0%} of the folds but {size.share:.0%} "
                "of the tokens, as the documents are few or of very unequal length."
            )


def _poor_matches(scenario: Scenario) -> Iterator[str]:
    lead, passed = f"In the analysis “{scenario.name}”,", scenario.sample.passed
    for index, word_filter in enumerate(scenario.analysis.filters):
        kept = passed[passed >= index][:JUDGED_WORDS] > index
        if kept.sum() < ALMOST_NOTHING * len(kept):
            yield (
                f"{lead} the filter “{word_filter.name}” keeps only {kept.sum():,} of the "
                f"{len(kept):,} most frequent words that it is given. {_CHECK}"
            )
    for name, values in scenario.sample.outcomes.items():
        known = ~np.isnan(values[:JUDGED_WORDS])
        if known.sum() < ALMOST_NOTHING * len(known):
            yield (
                f"{lead} the outcome “{name}” has a value for only {known.sum():,} of the "
                f"{len(known):,} most frequent words. {_CHECK}"
            )


def _short_tops(scenarios: Sequence[Scenario]) -> Iterator[Caveat]:
    tops = sorted(top for top in scenarios[0].analysis.top if top)
    found = sorted(n for s in scenarios if tops and (n := len(s.sample.rows)) < tops[-1])
    if found:
        span = f"{found[0]:,}" + f" to {found[-1]:,}" * (found[0] < found[-1])
        some = " at some sizes or under some models" * (len(found) < len(scenarios))
        first = next(top for top in tops if top > found[0])
        yield Caveat(
            text=f"In the analysis “{scenarios[0].name}”, only {span} words pass the "
            f"filters{some}. Where a top asks for more, as {first:,} does, all of them are taken."
        )
