"""Makes a dataset of word types for each sample, outcome and top."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import ngramlab
from ngramlab import Advice, Setting, prose
from ngramlab_plugins.analyses.regression import Regression, outcome_of
from ngramlab_plugins.analyses.regression.dataset import Dataset, Place, Variable, outcome_sources


def word_datasets(analysis: Regression, study: ngramlab.Study) -> Iterator[Dataset]:
    """Yield the datasets one at a time, as each may be large."""
    methods = " ".join(_conventions(analysis, study))
    for corpus, samples in prose.grouped(study.samples, lambda sample: sample.corpus).items():
        largest = max(reversed(samples), key=lambda sample: sample.tokens or 0).size
        for whole in samples:
            # Tops beyond the number of words would repeat one regression.
            tops = {min(top or len(whole), len(whole)): top for top in analysis.tops}
            for top in tops.values():
                sample, is_main = whole.top(top), whole.size == largest and top == analysis.tops[-1]
                controls = list(_controls(analysis, study, sample))
                for info in study.outcomes.values():
                    outcome = _outcome(info, sample)
                    if analysis.log:
                        outcome = outcome.logged(partial(_no_logarithm, sample))
                    yield Dataset(
                        place=Place(corpus, sample.size, top, is_main),
                        noun="word",
                        outcome=outcome,
                        controls=controls,
                        predictors=[_model(study.models[name], sample) for name in sample.models],
                        sample=sample,
                        methods=methods,
                    )


def _conventions(analysis: Regression, study: ngramlab.Study) -> Iterator[str]:
    """Say for the methods how the controls were measured. The report describes the models."""
    if ngramlab.FREQUENCY in analysis.all_controls:
        yield "Frequency was the word’s surprisal without context, in bits."
    yield from outcome_sources(
        (own.description, own.source) for own in study.other_outcomes.values()
    )


def _controls(
    analysis: Regression, study: ngramlab.Study, sample: ngramlab.Sample
) -> Iterator[Variable]:
    outcomes = iter(study.other_outcomes.values())
    for control in analysis.all_controls:
        if control == ngramlab.FREQUENCY:
            name, bits = ngramlab.FREQUENCY, sample.unigram_bits(sample.models[0])
            yield Variable(name=name, label=name, unit="bits", columns=[bits])
        elif outcome_of(control):
            yield _outcome(next(outcomes), sample)
        else:
            yield _model(study.models[str(control)], sample)


def _outcome(info: ngramlab.OutcomeInfo, sample: ngramlab.Sample) -> Variable:
    values = sample.outcomes[info.label]
    return Variable(name=info.label, label=info.description, unit=info.unit, columns=[values])


def _model(info: ngramlab.ModelInfo, sample: ngramlab.Sample) -> Variable:
    return Variable(
        name=info.name,
        label=prose.quoted(info.name),
        unit=info.unit,
        columns=[sample.values(info.name)],
        evidence=info.evidence,
    )


def _no_logarithm(sample: ngramlab.Sample, row: int, cause: str) -> ngramlab.InputError:
    fix = Advice("filter such words out, or do without {}.", Setting("log"))
    return ngramlab.InputError(f"for the word `{sample.words[row]}`, {cause}", fix=fix)
