"""The analysis `correlation`: does a predictor rank words by an outcome better than a baseline?

`comparing` computes the `rows` of its table. `conclusion` sums up those of one corpus, and
`answers` those of all corpora.
`controls`, `between_corpora` and `robustness` each add a remark to an answer.
`findings` gathers those with the `tables` and `charts` of the report.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from pydantic import Field

import ngramlab
from ngramlab.lazy import np, pa, pc

_SAME_WORDS = "Of each top, we used only the words for which every model had a value."


class Correlation(ngramlab.Analysis):
    """Tests whether each model correlates more strongly with an outcome than a baseline does.

    The correlations are Spearman's, and the baseline is frequency unless another is named. There is
    a comparison for every corpus, size, model, outcome and top.
    """

    name: ClassVar[str] = "correlation"
    baseline: str = Field(
        default=ngramlab.FREQUENCY,
        description="What each model has to beat: `frequency`, or the name of another model.",
    )
    same_words: bool = Field(
        default=False,
        description="Use only the words for which every model has a value. Otherwise each model is "
        "tested on all the words that it has a value for.",
    )

    def other_models(self) -> Sequence[str]:
        return () if self.baseline == ngramlab.FREQUENCY else (self.baseline,)

    def analyse(self, study: ngramlab.Study) -> ngramlab.Findings:
        from ngramlab_plugins.analyses.correlation.comparing import Comparer
        from ngramlab_plugins.analyses.correlation.findings import findings_of_study

        if self.same_words:
            study = replace(study, samples=[_on_common_words(study, own) for own in study.samples])
        found = findings_of_study(study, Comparer(study, self.baseline, self.tops).run())
        if self.same_words:
            return replace(found, methods=f"{found.methods} {_SAME_WORDS}")
        return found

    def compare_runs(self, table: pa.Table) -> ngramlab.Findings:
        from ngramlab_plugins.analyses.correlation.findings import findings_of_runs
        from ngramlab_plugins.analyses.correlation.rows import rows_from_text

        return findings_of_runs(rows_from_text(table))


def _on_common_words(study: ngramlab.Study, sample: ngramlab.Sample) -> ngramlab.Sample:
    """Blank the outcomes of the words that a model of the same corpus and size has no value for."""
    is_common = np.ones(len(sample), bool)
    for other in study.samples:
        if (other.corpus, other.size) == (sample.corpus, sample.size):
            has_values = np.isfinite([other.values(model) for model in other.models]).all(axis=0)
            is_common &= np.asarray(pc.is_in(sample.words, other.words.filter(has_values)))
    outcomes = {label: np.where(is_common, own, np.nan) for label, own in sample.outcomes.items()}
    return replace(sample, outcomes=outcomes)
