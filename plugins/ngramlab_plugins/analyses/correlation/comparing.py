"""Computes the correlations of a study, and withdraws the verdicts that do not hold up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

import ngramlab
from ngramlab import FREQUENCY, Sample, progress
from ngramlab.lazy import Floats
from ngramlab.prose import distinct, grouped, quoted
from ngramlab.stats.comparison import BootstrapSettings, Comparison, compare_in_samples
from ngramlab.stats.complete_rows import GROUPS_AT_ONCE, CompleteRows, Models
from ngramlab_plugins.analyses.correlation.answers import deciding_rows
from ngramlab_plugins.analyses.correlation.between_corpora import (
    MOST_CORPORA,
    CorpusPair,
    comparable_rows,
    corpus_pairs,
)
from ngramlab_plugins.analyses.correlation.controls import Contrast, shuffled_controls
from ngramlab_plugins.analyses.correlation.rows import (
    BOTH_NEGATIVE,
    ONE_FOLD_DECIDES,
    TOO_SMALL,
    UNTESTED,
    Row,
    largest,
    without_repeats,
)

_NGRAM_COLUMNS = (
    "order",
    "weighting",
    "direction",
    "min_count",
    "held_out",
    "shuffled",
    "cross_validated",
)
_DECIDED = ("context", "frequency")
#: Noise is taken to lower a cross-validated ρ by at most this number divided by the square root of
#: the tokens. At 200,000 tokens that is 0.2, five times what trigrams lose on shuffled text.
_REACH_OF_NOISE = 90


@dataclass(frozen=True)
class Computed:
    """All the numbers of a correlation analysis."""

    rows: Sequence[Row]  # in the spec's order
    contrasts: Sequence[Contrast]  # between real and shuffled text
    pairs: Sequence[CorpusPair]


class _Case(NamedTuple):
    """An outcome and the most frequent words of a sample, with the tops that select these."""

    sample: Sample
    outcome: str
    tops: Sequence[int | None]


class Comparer:
    """Sets every model of a study against the baseline, for each sample, outcome and top."""

    def __init__(self, study: ngramlab.Study, baseline: str, tops: Sequence[int | None]) -> None:
        self._study, self._baseline, self._tops = study, baseline, tops
        self._controls = shuffled_controls(study.models)
        statistics = study.statistics
        # One seed serves all, so that a row depends on nothing else in the spec.
        self._settings = BootstrapSettings(
            statistics.partial, statistics.replications, statistics.level, study.seed, study.workers
        )

    def run(self) -> Computed:
        """Compute every comparison."""
        study, rows = self._study, list[Row]()
        cases = [
            _Case(sample.top(words), outcome, tops)
            for outcome in study.outcomes
            for sample in study.samples
            for words, tops in self._tops_by_words(sample).items()
        ]
        with progress.stage("Bootstrapping the correlations", self._work(cases)) as advance:
            for alike in grouped(cases, lambda case: len(case.sample)).values():
                for first in range(0, len(alike), GROUPS_AT_ONCE):
                    rows += self._rows_of(alike[first : first + GROUPS_AT_ONCE], advance)
            rows = self._in_order(rows)
            contrasts = [
                own for case in cases for own in self._contrasts(case.sample, case.outcome)
            ]
            return Computed(rows, contrasts, list(self._corpus_pairs(rows)))

    def _work(self, cases: Sequence[_Case]) -> int:
        return sum(len(case.sample) * len(self._tested(case.sample)) for case in cases)

    def _in_order(self, rows: Sequence[Row]) -> list[Row]:
        study = self._study
        outcomes, models = list(study.outcomes), list(study.models)
        corpora = distinct(sample.corpus for sample in study.samples)
        sizes = distinct(sample.size for sample in study.samples)
        return sorted(
            rows,
            key=lambda row: (
                outcomes.index(row.outcome),
                corpora.index(row.corpus),
                sizes.index(row.size),
                models.index(row.model),
                self._tops.index(row.top),
            ),
        )

    def _tested(self, sample: Sample) -> list[str]:
        """Name the models to test. A twin cannot check a comparison with an in-sample baseline."""
        models = self._study.models
        ngram = None if self._baseline == FREQUENCY else models[self._baseline].ngram
        drops_twin = ngram is not None and not ngram.scores_unseen_text
        return [name for name in sample.models if not (drops_twin and models[name].is_added)]

    def _tops_by_words(self, sample: Sample) -> dict[int, list[int | None]]:
        """Group the tops by their words: those beyond the vocabulary all select the same ones."""
        return grouped(self._tops, lambda top: min(top or len(sample), len(sample)))

    def _rows_of(self, cases: Sequence[_Case], advance: progress.Advance) -> Iterator[Row]:
        """Bootstrap some cases together, so that those with equally many words share the draws."""
        values = [
            (
                self._outcome(sample, outcome),
                {m: self._pair(sample, m) for m in self._tested(sample)},
            )
            for sample, outcome, _ in cases
        ]
        work = self._work(cases) / max(self._settings.replications, 1)
        found = compare_in_samples(values, self._settings, lambda done: advance(done * work))
        for case, (measured, pairs), by_model in zip(cases, values, found, strict=True):
            for row in self._rows(case, measured, pairs, by_model):
                yield from (replace(row, top=top) for top in case.tops)

    def _rows(
        self, case: _Case, measured: Floats, pairs: Models, found: Mapping[str, list[Comparison]]
    ) -> Iterator[Row]:
        sample, outcome, _ = case
        for model, comparisons in found.items():
            self._check_direction(outcome, model, comparisons[0])
            doubts = self._doubts(sample, model, measured, comparisons)
            is_complete = np.isfinite(measured + sum(pairs[model]))
            covered = int(sample.counts[is_complete].sum())
            shared = self._row_fields(sample, model, outcome)
            shared["coverage"] = covered / sample.tokens if sample.tokens else np.nan
            for comparison, doubt in zip(comparisons, doubts, strict=True):
                row = Row(**asdict(comparison), **shared, note=_note(comparison))
                yield replace(row, verdict="undecided", doubt=doubt) if doubt else row

    def _outcome(self, sample: Sample, outcome: str) -> Floats:
        values = sample.outcomes[outcome]
        return -values if self._study.outcomes[outcome].falls else values

    def _rising(self, sample: Sample, model: str) -> Floats:
        """Return a model's values, turned so that they rise with surprisal."""
        return -sample.values(model) if self._study.models[model].falls else sample.values(model)

    def _pair(self, sample: Sample, model: str) -> tuple[Floats, Floats]:
        """Return the values of the baseline and of a model."""
        if self._baseline == FREQUENCY:
            return sample.unigram_bits(model), self._rising(sample, model)
        return self._rising(sample, self._baseline), self._rising(sample, model)

    def _compare(
        self, outcome: Floats, pairs: Models, **changes: Any
    ) -> dict[str, list[Comparison]]:
        """Make a comparison on the side, which shows no progress."""
        settings = replace(self._settings, **changes)
        return compare_in_samples([(outcome, pairs)], settings, lambda _: None)[0]

    def _check_direction(self, outcome: str, model: str, plain: Comparison) -> None:
        """Refuse an outcome that falls with both predictors, since the weaker one would win."""
        info = self._study.outcomes[outcome]
        is_evidence = self._study.models[model].evidence != "control"
        if info.falls is None and is_evidence and _are_both_negative(plain):
            raise ngramlab.InputError(
                f"the outcome `{outcome}` falls with both predictors (rho {plain.rho_unigram:.2f} "
                f"and {plain.rho_context:.2f}), so the weaker one would win",
                fix=info.how_to_set_direction,
            )

    def _doubts(
        self, sample: Sample, model: str, outcome: Floats, comparisons: Sequence[Comparison]
    ) -> list[str | None]:
        """Return for each comparison the reason, if there is one, not to trust its verdict."""
        doubts: list[str | None] = [
            BOTH_NEGATIVE if own.verdict in _DECIDED and _are_both_negative(own) else None
            for own in comparisons
        ]
        checks, verdicts = sample.cross_validation.get(model), {c.verdict for c in comparisons}
        if checks is None or verdicts.isdisjoint(_DECIDED):
            return doubts

        if self._baseline == FREQUENCY and "frequency" in verdicts:
            # A win for frequency stands only if it also wins when made as noisy as the model.
            standing = [own.verdict == "frequency" for own in comparisons]
            for noisy in self._frequency_with_noise(sample, model, comparisons[0]):
                found = self._compare(outcome, {model: (noisy, self._rising(sample, model))})
                for index, against_noise in enumerate(found[model]):
                    if standing[index] and against_noise.verdict != "frequency":
                        doubts[index], standing[index] = TOO_SMALL, False
                if not any(standing):
                    break

        # No verdict stands if leaving out one fold's tokens changes the difference's sign.
        by_fold = self._compare(outcome, self._without_each_fold(sample, model), replications=0)
        for index, own in enumerate(comparisons):
            differences = np.array([found[index].difference for found in by_fold.values()])
            if own.verdict in _DECIDED and (differences * own.difference <= 0).any():
                doubts[index] = doubts[index] or ONE_FOLD_DECIDES
        return doubts

    def _frequency_with_noise(
        self, sample: Sample, model: str, plain: Comparison
    ) -> Iterator[Floats]:
        """Yield stand-ins for frequency that a model must lose to as well.

        Cross-validated values are noisier than frequency, and on little text lose for that alone.
        The model at order 1 has a part of that noise, and the model on shuffled text has it all.
        Shuffling takes a second count, so it is left out where noise cannot explain the gap.
        """
        checks, rows = sample.cross_validation[model], np.arange(len(sample))
        yield checks.unigram_values(rows)
        reach = _REACH_OF_NOISE / np.sqrt(sample.tokens or 1)
        if checks.shuffled_values is not None and plain.difference > -reach:
            yield checks.shuffled_values(rows)

    def _without_each_fold(self, sample: Sample, model: str) -> dict[str, tuple[Floats, Floats]]:
        """Return the baseline and the predictor as they are without each fold's tokens."""
        rows = np.arange(len(sample))
        counts, values = sample.cross_validation[model].without_each_fold(rows)
        if self._baseline == FREQUENCY:
            baselines = np.log2((sample.tokens or 1) / np.where(counts > 0, counts, np.nan))
        elif self._baseline in sample.cross_validation:
            baselines = sample.cross_validation[self._baseline].without_each_fold(rows)[1]
        else:
            baselines = np.broadcast_to(self._rising(sample, self._baseline), values.shape)
        return {str(fold): pair for fold, pair in enumerate(zip(baselines, values, strict=True))}

    def _row_fields(self, sample: Sample, name: str, outcome: str) -> dict[str, Any]:
        study, model = self._study, self._study.models[name]
        predictor, baseline = model.label, FREQUENCY
        if self._baseline != FREQUENCY:
            baseline = study.models[self._baseline].label
            if any(m.label == baseline for m in study.models.values() if m.name != self._baseline):
                baseline = f"the model {quoted(self._baseline)}"
            if model.label == study.models[self._baseline].label:
                predictor = f"the model {quoted(model.grid or name)}"
        evidence = self._evidence(model)
        doubt: str | None = None
        if evidence == "in-sample":
            doubt = study.unchecked.get(sample.corpus)
        elif evidence == "cross-validated" and name not in sample.cross_validation:
            doubt = UNTESTED
        falls = {
            "predictor": model.falls,
            "baseline": self._baseline != FREQUENCY and study.models[self._baseline].falls,
            "outcome": study.outcomes[outcome].falls,
        }
        labels: dict[str, Any] = {
            "experiment": study.experiment,
            "analysis": study.name,
            "outcome": outcome,
            "outcome_label": study.outcomes[outcome].description,
            "corpus": sample.corpus,
            "size": sample.size,
            "tokens": sample.tokens,
            "top": None,
            "model": name,
            "predictor": predictor,
            "baseline": self._baseline,
            "baseline_label": baseline,
            "negated": ", ".join(role for role, is_negated in falls.items() if is_negated) or None,
            "evidence": evidence,
            "shuffled": model.evidence == "control",
            "doubt": doubt,
            "level": study.statistics.level,
        }
        if model.ngram:
            labels |= {column: getattr(model.ngram, column) for column in _NGRAM_COLUMNS}
            labels["smoothing"] = model.ngram.smoothing.name
        if (corpus := study.corpora.get(sample.corpus)) and corpus.parent:
            labels |= {"parent": corpus.parent, "group_by": corpus.field, "group": corpus.group}
            labels["range_start"], labels["range_end"] = corpus.range or (None, None)
        return labels

    def _evidence(self, model: ngramlab.ModelInfo) -> ngramlab.Evidence:
        """Return a comparison's evidence: that of the more doubtful of the model and baseline."""
        if self._baseline == FREQUENCY or model.evidence in ("control", "weak"):
            return model.evidence
        baseline = self._study.models[self._baseline].evidence
        return baseline if baseline in ("in-sample", "weak") else model.evidence

    def _corpus_pairs(self, rows: Sequence[Row]) -> Iterator[CorpusPair]:
        """Set corpora against each other, in the largest samples on which the answers rest."""
        samples = {(s.corpus, s.size, m): s for s in self._study.samples for m in s.models}

        def values_behind(row: Row) -> tuple[pa.Array, CompleteRows]:
            sample = samples[row.corpus, row.size, row.model].top(row.top)
            outcome = self._outcome(sample, row.outcome)
            return sample.words, CompleteRows.of(row.model, outcome, *self._pair(sample, row.model))

        if any(sample.words.null_count for sample in samples.values()):
            return  # The rows of a user's table need not name their words.
        main = largest(largest(deciding_rows(without_repeats(rows)), "tokens"), "words")
        for family in comparable_rows(main):
            if len(family) <= MOST_CORPORA:
                yield from corpus_pairs(self._study, family, [*map(values_behind, family)])

    def _contrasts(self, sample: Sample, outcome: str) -> Iterator[Contrast]:
        """Set each model against its shuffled control, on the words that both have."""
        controls = {m: self._controls[m] for m in self._tested(sample) if m in self._controls}
        pairs = {m: (sample.values(control), sample.values(m)) for m, control in controls.items()}
        found = self._compare(self._outcome(sample, outcome), pairs, partials=()) if pairs else {}
        for model, (plain,) in found.items():
            yield Contrast(
                corpus=sample.corpus,
                outcome=outcome,
                size=sample.size,
                model=model,
                control=controls[model],
                words=plain.words,
                rho_real=plain.rho_context,
                rho_shuffled=plain.rho_unigram,
                difference=plain.difference,
                low=plain.low,
                high=plain.high,
            )


def _are_both_negative(comparison: Comparison) -> bool:
    return comparison.rho_unigram_high < 0 and comparison.rho_context_high < 0


def _note(comparison: Comparison) -> str | None:
    if comparison.reason is None and comparison.undefined_replicates:
        return f"{comparison.undefined_replicates:,} undefined replicates were dropped"
    return comparison.reason
