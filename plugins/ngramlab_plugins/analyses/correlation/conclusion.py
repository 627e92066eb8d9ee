"""Sums up the comparisons of one corpus: which of them decide, what they show, and the caveats.

Each comparison gets its verdict in ``ngramlab.stats.comparison``. A conclusion rests on the best
evidence that there is: cross-validated values, else held-out ones, else the rest. Other evidence
is mentioned, and controls are not counted.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import ngramlab
from ngramlab.prose import (
    capitalized,
    counted,
    distinct,
    grouped,
    listed,
    named,
    part_of,
)
from ngramlab_plugins.analyses.correlation.rows import TOO_SMALL, UNTESTED, Row

#: The verdicts, in the order in which answers count them.
VERDICTS = ("frequency", "context", "undecided", "undefined")
_UNSEEN = ("cross-validated", "held-out")
_BEST_EVIDENCE_FIRST = (("cross-validated",), ("held-out",), ("direct", "in-sample"))
#: What to say when in-sample values could not be cross-validated, by the reason.
_UNCHECKED = {
    "too few documents": "To check it, give the corpus at least 8 different documents, such as "
    "chapters.",
    "counts in one fold": "The counts come in one fold, so this could not be checked by "
    "cross-validation.",
    "copies across folds": "The counted text had copies of a document in different folds, so this "
    "could not be checked by cross-validation. Give the text itself as the corpus.",
    None: "No cross-validated values checked this comparison.",
}
_UNTESTED = (
    "A table cannot show whether the text is too small to tell, or whether a single fold decides "
    "the result. A run checks both."
)
_HELD_OUT_IS_NOISY = (
    "Held-out values come from a part of the text, and on little text they lose to frequency by "
    "their noise alone. A cross-validated model can tell whether that is so here."
)


@dataclass(frozen=True)
class Conclusion:
    """The overall result of all comparisons of one predictor, for one outcome and corpus."""

    rows: Sequence[Row]

    @cached_property
    def deciding(self) -> list[Row]:
        """The rows on which the answer rests."""
        for kinds in _BEST_EVIDENCE_FIRST:
            if found := [row for row in self.rows if row.evidence in kinds]:
                return found
        return []

    @cached_property
    def other_evidence(self) -> list[Row]:
        """The rows that are neither controls nor good enough to decide."""
        deciding = {row.evidence for row in self.deciding}
        return [row for row in self.rows if row.evidence not in {*deciding, "control"}]

    @property
    def winning_sides(self) -> set[str]:
        """Which of the verdicts `context` and `frequency` occur in the deciding rows."""
        return _winning_sides(self.deciding)

    @property
    def is_too_small(self) -> bool:
        """Whether noise alone explains all that the deciding rows seemed to show."""
        return not self.winning_sides and any(row.doubt == TOO_SMALL for row in self.deciding)

    @property
    def has_too_few_documents(self) -> bool:
        """Whether the answer would rest on in-sample values that could not be checked."""
        return any(row.doubt == "too few documents" for row in self.deciding)

    @property
    def headline(self) -> str:
        """The shortest true reply to: can the predictor beat the baseline?"""
        found = {row.verdict for row in self.deciding}
        if not found - {"undefined"}:
            return "This run cannot tell."
        if self.has_too_few_documents:
            return "Too few documents to tell."
        if self.is_too_small:
            return "The text is too small to tell."
        sides = self.winning_sides
        if sides == {"context"}:
            return "Yes." if found == sides else "In some comparisons."
        if sides == {"frequency"}:
            return "No." if found - {"undefined"} == sides else "No comparison shows that it can."
        return "It depends on the comparison." if sides else "Undecided."

    @property
    def finding(self) -> str:
        """The answer as a clause, to follow "For length in characters,"."""
        if not self.deciding:
            if self.other_evidence:
                return f"the smoothing of {_models(self.other_evidence)} is too crude to decide"
            return "only shuffled controls were run, and they are no evidence"
        kind = self.deciding[0].evidence
        is_unseen = kind in _UNSEEN
        tally = _count_verdicts(self.deciding, f"{kind} comparison" if is_unseen else "comparison")
        if self.has_too_few_documents:
            return f"the text has too few documents to check the in-sample result, in which {tally}"
        if self.is_too_small:
            noisy = sum(row.doubt == TOO_SMALL for row in self.deciding)
            return (
                f"the text is too small to tell: frequency is clearly ahead in "
                f"{part_of(noisy, len(self.deciding), f'{kind} comparison')}, but on so little "
                "text that may be noise alone"
            )
        if any(row.doubt and row.doubt in _UNCHECKED for row in self.deciding):
            tally += ", by in-sample values that could not be checked"
        if self.others_disagree:
            return f"the models disagree, and {self.believed}: {tally}"
        by_model = [
            _winning_sides(own) for own in grouped(self.deciding, lambda row: row.model).values()
        ]
        if {"context"} in by_model and {"frequency"} in by_model:
            return f"the models disagree, and there is no reason to prefer one: {tally}"
        return tally

    @property
    def others_disagree(self) -> bool:
        """Whether the evidence that does not decide would give another answer."""
        others = _winning_sides(self.other_evidence)
        return bool(others and self.deciding) and others != self.winning_sides

    @property
    def believed(self) -> str:
        """A clause that says which of the disagreeing models to believe."""
        kind = self.deciding[0].evidence
        if kind in _UNSEEN:
            return f"the {kind} values are the ones to believe"
        return f"it is best to believe {_models(self.deciding)}"

    @property
    def remarks(self) -> list[str]:
        """What a reader needs to weigh the answer."""
        if not self.deciding:
            return []
        return [
            *self._not_counted(),
            *self.caveats,
            *self._where_supported(),
            *self._withdrawn(),
            *self._wins_near_zero(),
        ]

    @property
    def caveats(self) -> list[str]:
        """What is doubtful about the kind of values on which the answer rests."""
        if in_sample := [row for row in self.deciding if row.evidence == "in-sample"]:
            unchecked = next((row.doubt for row in in_sample if row.doubt in _UNCHECKED), None)
            lead = "The answer rests on in-sample values."
            return [f"{lead} {_why_misleading(in_sample)} {_UNCHECKED[unchecked]}"]
        if any(row.doubt == UNTESTED for row in self.deciding):
            return [_UNTESTED]
        if any(r.evidence == "held-out" and r.favours == ngramlab.FREQUENCY for r in self.deciding):
            return [_HELD_OUT_IS_NOISY]
        return []

    def _not_counted(self) -> list[str]:
        """Report the evidence on which the answer does not rest."""
        if not (others := self.other_evidence):
            return []
        text = (
            f"The answer does not rest on {_models(others)}, under which {_count_verdicts(others)}."
        )
        if self.others_disagree and any(row.evidence == "in-sample" for row in others):
            text += f" {_why_misleading(others)}"
        return [text]

    def _withdrawn(self) -> list[str]:
        doubted = (row for row in self.deciding if row.doubt not in (*_UNCHECKED, UNTESTED))
        return [
            f"{capitalized(part_of(len(own), len(self.deciding), 'comparison'))} "
            f"{'counts' if len(own) == 1 else 'count'} as undecided, because {doubt}."
            for doubt, own in grouped(doubted, lambda row: row.doubt).items()
            if not (self.is_too_small and doubt == TOO_SMALL)
        ]

    def _where_supported(self) -> list[str]:
        rows = self.deciding
        support = [row for row in rows if row.verdict == "context"]
        if not support:
            return []
        limits = []
        for field, noun in [("model", "model"), ("size", "corpus size")]:
            names = distinct(getattr(row, field) for row in support)
            if len(names) < len({getattr(row, field) for row in rows}):
                limits.append(f"with {named(noun, names)}")
        words, all_words = [row.words for row in support], [row.words for row in rows]
        if len({row.top for row in support}) < len({row.top for row in rows}):
            fewest, most = min(words), max(words)
            if min(all_words) < fewest and most < max(all_words):
                lower = f"{fewest:,} to " if fewest < most else ""
                limits.append(f"in samples of {lower}{counted(most, 'word')}")
            elif min(all_words) < fewest:
                limits.append(f"in samples of at least {counted(fewest, 'word')}")
            elif most < max(all_words):
                limits.append(f"in samples of at most {counted(most, 'word')}")
        if len({row.kind for row in support}) < len({row.kind for row in rows}):
            limits.append(f"in {support[0].kind} correlations")
        if not limits:
            return []
        places = listed(f"only {limit}" for limit in limits)
        return [f"The comparisons favour {rows[0].predictor} {places}."]

    def _wins_near_zero(self) -> list[str]:
        """Warn of wins in which the winner's own correlation is not clearly above zero."""
        # The verdict compares signed correlations, so one near 0 beats a negative one.
        sentences = []
        for verdict, field in [("context", "rho_context_low"), ("frequency", "rho_unigram_low")]:
            wins = [row for row in self.deciding if row.verdict == verdict]
            if near_zero := sum(getattr(row, field) <= 0 for row in wins):
                share = part_of(near_zero, len(wins), "comparison")
                sentences.append(
                    f"In {share} won by {wins[0].favours}, "
                    "the winner’s own correlation is not clearly above zero."
                )
        return sentences


def _why_misleading(in_sample: Sequence[Row]) -> str:
    text = "An in-sample model is tested on the very text that it learnt from."
    if any(row.order for row in in_sample):
        text += (
            " Unless the corpus is huge, an n-gram model’s values then mostly reflect how large "
            "the corpus is, and that can reverse the verdict."
        )
    return text


def _winning_sides(rows: Sequence[Row]) -> set[str]:
    """Return which of the verdicts `context` and `frequency` occur in the rows."""
    return {str(row.verdict) for row in rows} & {"context", "frequency"}


def _models(rows: Sequence[Row]) -> str:
    kinds = distinct(row.evidence for row in rows)
    kind = f"{kinds[0]} " if kinds in (["in-sample"], ["held-out"]) else ""
    return named(f"{kind}model", (row.model for row in rows))


def _count_verdicts(rows: Sequence[Row], noun: str = "comparison") -> str:
    """Count the verdicts in a clause, such as "both comparisons favour frequency over ..."."""
    predictor, baseline, total = rows[0].predictor, rows[0].baseline_label, len(rows)
    names = {"frequency": (baseline, predictor), "context": (predictor, baseline)}
    counts: Counter[str] = Counter(row.verdict for row in rows)

    def predicate(verdict: str) -> str:
        is_plural = counts[verdict] > 1
        if verdict in names:
            return f"{'favour' if is_plural else 'favours'} {names[verdict][0]}"
        return f"{'are' if is_plural else 'is'} {verdict}"

    first, *others = (verdict for verdict in VERDICTS if counts[verdict])
    lead = f"{part_of(counts[first], total, noun)} {predicate(first)}"
    if not others:
        return f"{lead} over {names[first][1]}" if first in names else lead
    parts = [lead, *(f"{counts[verdict]:,} {predicate(verdict)}" for verdict in others)]
    return listed(parts if counts["context"] else [*parts, f"none favours {predictor}"])
