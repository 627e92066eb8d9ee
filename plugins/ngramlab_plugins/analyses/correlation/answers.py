"""Answers each question of an analysis in words, from the ``Conclusion`` of each corpus.

Every number in an answer counts comparisons, corpora or runs. A label may be plural, as "ratings"
is, so no verb or pronoun may have to agree with one.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import ngramlab
from ngramlab.prose import distinct, grouped, listed, part_of, some_names
from ngramlab_plugins.analyses.correlation.conclusion import VERDICTS, Conclusion
from ngramlab_plugins.analyses.correlation.rows import Row

#: The most corpora that an answer names in one list, and the most results that it tells apart.
_MOST_NAMED = 6


def questions(rows: Sequence[Row]) -> list[list[Row]]:
    """Group the rows by the question that they answer: an outcome, a predictor and a baseline."""
    by_question = grouped(rows, lambda r: (r.analysis, r.outcome, r.predictor, r.baseline_label))
    return list(by_question.values())


class _Places(NamedTuple):
    """The wording for what an answer spans."""

    everywhere: str  # such as "both corpora"
    kind: str  # completes "It depends on"

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Self:
        """Count corpora only within one run, as several runs may have read the same corpus."""
        runs, corpora = len({r.experiment for r in rows}), len({r.corpus for r in rows})
        if runs == 1:
            return cls(part_of(corpora, corpora, "corpus"), "the corpus")
        all_runs = part_of(runs, runs, "run")
        if corpora == runs:
            return cls(all_runs, "the run")
        return cls(f"every corpus of {all_runs}", "the run or the corpus")


def _conclusions(rows: Sequence[Row]) -> dict[str, Conclusion]:
    """Return the conclusion on one question in each corpus."""
    return {name: Conclusion(own) for name, own in grouped(rows, lambda row: row.corpus).items()}


def deciding_rows(rows: Sequence[Row]) -> list[Row]:
    """Keep the rows on which any answer rests, in their order."""
    found = (one for own in questions(rows) for one in _conclusions(own).values())
    deciding = {id(row) for conclusion in found for row in conclusion.deciding}
    return [row for row in rows if id(row) in deciding]


def answer(
    rows: Sequence[Row],
    subject: str,
    remarks: Sequence[str] = (),
    *,
    is_one_of_several: bool = False,
) -> ngramlab.Answer:
    """Answer one question, over all its corpora. ``subject`` names the outcome.

    If the predictor ``is_one_of_several``, the sentence always names it.
    """
    by_corpus, first, places = _conclusions(rows), rows[0], _Places.of(rows)
    deciding = [row for conclusion in by_corpus.values() for row in conclusion.deciding]
    headlines = grouped(by_corpus, lambda corpus: by_corpus[corpus].headline)
    if len(by_corpus) == 1:
        (conclusion,) = by_corpus.values()
        has_controls = deciding and any(row.is_control for row in rows)
        aside = " (shuffled controls are not counted)" if has_controls else ""
        is_unnamed = is_one_of_several and first.predictor not in conclusion.finding
        topic = f"{subject} and {first.predictor}" if is_unnamed else subject
        sentence, own_remarks = f"For {topic}, {conclusion.finding}{aside}.", conclusion.remarks
    else:
        sentence = f"For {subject}, {_across_corpora(by_corpus, places.everywhere)}."
        alike = grouped(by_corpus, lambda corpus: by_corpus[corpus].finding)
        own_remarks = [
            f"In {'each of ' if len(names) > 1 else ''}{some_names(names, _MOST_NAMED)}, {finding}."
            for finding, names in alike.items()
            if len(alike) <= _MOST_NAMED
        ]
        caveats = [(text, corpus) for corpus, own in by_corpus.items() for text in own.caveats]
        for text, own in grouped(caveats, lambda caveat: caveat[0]).items():
            where = f" This concerns {some_names(corpus for _, corpus in own)}."
            own_remarks.append(text if len(own) == len(by_corpus) else text + where)
    ordered = sorted(deciding, key=lambda row: VERDICTS.index(row.verdict))
    predictor, baseline = first.predictor, first.baseline_label
    return ngramlab.Answer(
        question=f"Can {subject} be predicted better from {predictor} than from {baseline}?",
        headline=next(iter(headlines)) if len(headlines) == 1 else f"It depends on {places.kind}.",
        sentence=sentence,
        remarks=[*own_remarks, *remarks],
        tally=Counter(row.badge for row in ordered),
    )


def _across_corpora(by_corpus: dict[str, Conclusion], everywhere: str) -> str:
    """Sort the corpora by their results, in a clause to follow "For length in characters,"."""
    first = next(iter(by_corpus.values())).rows[0]

    def result(corpus: str) -> str:
        conclusion = by_corpus[corpus]
        sides = conclusion.winning_sides
        has_none = all(row.verdict == "undefined" for row in conclusion.deciding)
        if conclusion.is_too_small or conclusion.has_too_few_documents or has_none:
            return "there is too little to go on"
        if len(sides) != 1:
            return "it depends on the comparison" if sides else "neither clearly does better"
        winner = first.predictor if sides == {"context"} else first.baseline_label
        return f"the lead goes to {winner}"

    def places(names: Sequence[str]) -> str:
        return everywhere if len(names) == len(by_corpus) else some_names(names, _MOST_NAMED)

    results = (f"{text} in {places(names)}" for text, names in grouped(by_corpus, result).items())
    text = f"with {first.predictor} set against {first.baseline_label}, {'; '.join(results)}"
    if split := [corpus for corpus, conclusion in by_corpus.items() if conclusion.others_disagree]:
        believed = listed(distinct(by_corpus[corpus].believed for corpus in split))
        text += f" (the models disagree in {places(split)}, and {believed})"
    return text
