"""The answer in words. Every number in it is a count of rows of the correlations table."""

from collections import Counter
from dataclasses import dataclass

import pyarrow as pa

from ngramlab.report.rows import Row, control_kinds, distinct, distinct_rows, grouped, question
from ngramlab.report.wording import (
    capitalized,
    counted,
    listed,
    outcome_name,
    part_of,
    quoted,
    some_names,
)

_VERDICTS = ("frequency", "context", "undecided", "undefined")


@dataclass(frozen=True)
class Answer:
    """The verdict on one outcome of one analysis."""

    subject: str  # the outcome, and its analysis if there are several
    rows: list[Row]  # the evidence, so without controls
    controls: list[Row]

    @property
    def tally(self) -> dict[str, int]:
        """The number of comparisons with each verdict that occurs."""
        counts = Counter(row.verdict for row in self.rows)
        return {verdict: counts[verdict] for verdict in _VERDICTS if counts[verdict]}

    @property
    def headline(self) -> str:
        """The shortest true reply to: does context predict the outcome better than frequency?"""
        found = self.tally.keys() - {"undefined"}
        if not found:
            return "This run cannot tell."
        if found == {"undecided"}:
            return "Undecided."
        if "context" not in found:
            return "No." if found == {"frequency"} else "No comparison shows that it does."
        if "frequency" in found:
            return "It depends on the comparison."
        return "Yes." if len(self.tally) == 1 else "In some comparisons."

    @property
    def sentence(self) -> str:
        """The tally as a sentence."""
        return self.sentence_about("frequency", "surprisal in context")

    def sentence_about(self, baseline: str, predictor: str) -> str:
        """Return the tally as a sentence that gives the two predictors these names."""
        total, tally = len(self.rows), self.tally
        names = {"frequency": (baseline, predictor), "context": (predictor, baseline)}

        def predicate(verdict: str, number: int) -> str:
            if verdict in names:
                return f"{'favour' if number > 1 else 'favours'} {names[verdict][0]}"
            return f"{'are' if number > 1 else 'is'} {verdict}"

        kinds = control_kinds(self.controls)
        if not total:
            finding = f"only {kinds} controls were run, and they are no evidence"
        elif len(tally) == 1:
            (verdict,) = tally
            finding = f"{part_of(total, total, 'comparison')} {predicate(verdict, total)}"
            finding += f" over {names[verdict][1]}" if verdict in names else ""
        else:
            parts = [f"{n:,} {predicate(verdict, n)}" for verdict, n in tally.items()]
            parts[0] = parts[0].replace(" ", f" of {total:,} comparisons ", 1)
            if "context" not in tally:
                parts.append(f"none favours {predictor}")
            finding = listed(parts)
        aside = f" ({kinds} controls are not counted)" if total and kinds else ""
        return f"For {self.subject}, {finding}{aside}."

    @property
    def details(self) -> list[str]:
        """Where support is confined to, and wins that are less than they seem."""
        return [*self._where_supported(), *self._hollow_wins()]

    def _where_supported(self) -> list[str]:
        support = [row for row in self.rows if row.verdict == "context"]
        if not support:
            return []
        limits = []
        for field, noun in [("model", "model"), ("size", "corpus size")]:
            names = distinct(getattr(row, field) for row in support)
            if len(names) < len({getattr(row, field) for row in self.rows}):
                limits.append(f"with the {noun}{'s' * (len(names) > 1)} {some_names(names)}")
        words, all_words = [row.words for row in support], [row.words for row in self.rows]
        if len({row.top for row in support}) < len({row.top for row in self.rows}):
            if min(words) > min(all_words):
                limits.append(f"in samples of at least {counted(min(words), 'word')}")
            if max(words) < max(all_words):
                limits.append(f"in samples of at most {counted(max(words), 'word')}")
        if len({row.kind for row in support}) < len({row.kind for row in self.rows}):
            limits.append(f"in {support[0].kind} correlations")
        places = listed(f"only {limit}" for limit in limits) if limits else None
        return [f"Surprisal in context is favoured {places}."] if places else []

    def _hollow_wins(self) -> list[str]:
        # The verdict compares signed correlations, so the less negative of two also wins.
        sentences = []
        for verdict, name, field in [
            ("context", "surprisal in context", "rho_context_low"),
            ("frequency", "frequency", "rho_unigram_low"),
        ]:
            lows = [getattr(row, field) for row in self.rows if row.verdict == verdict]
            if hollow := sum(low <= 0 for low in lows):
                sentences.append(
                    f"{capitalized(name)} is favoured without a clearly positive correlation of "
                    f"its own in {part_of(hollow, len(lows), 'comparison')} that it wins."
                )
        return sentences


def answers(rows: list[Row]) -> list[Answer]:
    """Return an answer for each analysis and outcome."""
    several_runs = len({row.experiment for row in rows}) > 1
    several_analyses = len({row.analysis for row in rows}) > 1
    return [
        Answer(
            outcome_name(outcome)
            + f" in the analysis {quoted(analysis)}" * several_analyses
            + f" in the run {quoted(experiment)}" * several_runs,
            [row for row in own if not row.control],
            [row for row in own if row.control],
        )
        for (experiment, analysis, outcome), own in grouped(rows, question).items()
    ]


def verdict_sentence(correlations: pa.Table, columns: tuple[str, str] | None = None) -> str:
    """Return the verdict, in one line for each analysis and outcome.

    ``columns`` names the baseline and the predictor where they are a user's own, which need not
    be frequency and surprisal.
    """
    sentences = [
        answer.sentence_about(*map(quoted, columns)) if columns else answer.sentence
        for answer in answers(distinct_rows(correlations))
    ]
    return "\n".join(sentences) or "Nothing was compared."
