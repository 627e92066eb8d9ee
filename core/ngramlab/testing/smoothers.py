"""The conformance checks for smoothers.

Each tries the smallest corpus first, so that a failure is easy to follow.
"""

from dataclasses import dataclass, replace
from functools import cache
from math import isclose

import numpy as np

from ngramlab.errors import PluginError
from ngramlab.lazy import Floats
from ngramlab.plugin.smoother import Level, Smoother
from ngramlab.testing.estimates import Estimates, LabelledLevel, Ngram, fill_in
from ngramlab.testing.trial import Checks, ConformanceError, Trial, require

_TOLERANCE = 1e-9
_HUGE = 2**33
_UNSEEN_WORDS = 3


@dataclass(frozen=True)
class _Case:
    """A tiny corpus, and the model to fit to it."""

    documents: str
    order: int
    min_count: int = 1
    reserve_unknown: bool = False

    def __str__(self) -> str:
        cut = f", min_count {self.min_count}" if self.min_count > 1 else ""
        unknown = ", with a share for unknown words" if self.reserve_unknown else ""
        return f"Corpus (order {self.order}{cut}{unknown}; / ends a document): {self.documents}"

    def estimates(self, smoother: Smoother, *, smallest_blocks: bool = False) -> Estimates:
        made = Estimates(self.order)
        try:
            fill_in(
                made,
                smoother,
                self.documents.split("/"),
                min_count=self.min_count,
                reserve_unknown=self.reserve_unknown,
                smallest_blocks=smallest_blocks,
            )
        except PluginError as error:
            error.add_note(str(self))
            # Where the answer is numbers of the right shape, we can say more than the engine.
            if error.__cause__ is None and _has_shape(smoother, made.levels[-1].level):
                _require_distributions(smoother, made.levels[-1], self)
            raise
        return made


_BIGRAMS = _Case("a b a b a c", 2)
_CASES = (
    _Case("a a b", 1),
    _BIGRAMS,
    # Everything that can follow `a` does.
    _Case("a a a", 2),
    _Case("a b a b c / b c a b d / c a b / d", 3),
    _Case("a b a b c / a b c / a b c d / d b c", 3, min_count=2, reserve_unknown=True),
    # Counts beyond the end of `counts_of_counts`, and enough rare ones to estimate discounts.
    _Case("a " * 20 + "b / b c b c b c b c d / c d c d e / e f a b / f e / g a b c", 4),
)


def _answer(smoother: Smoother, level: Level) -> tuple[Floats, Floats]:
    """Return the smoother's own masses and back-off weights, both as full arrays."""
    with smoother.blamed():
        own, backoff = smoother.split(level)
    return (
        np.broadcast_to(np.array(own, np.float64), level.count.shape),
        np.broadcast_to(np.array(backoff, np.float64), level.context_types.shape),
    )


def _has_shape(smoother: Smoother, level: Level) -> bool:
    own, backoff = map(np.shape, smoother.split(level))
    return own in ((), level.count.shape) and backoff in ((), level.context_types.shape)


def _conditional(ngram: Ngram) -> str:
    return f"P({ngram[-1]} | {' '.join(ngram[:-1])})" if len(ngram) > 1 else f"P({ngram[0]})"


def _require_distributions(smoother: Smoother, labelled: LabelledLevel, corpus: object) -> None:
    """Check that each context's probabilities are a distribution, or show its arithmetic."""
    level, ngrams = labelled.level, labelled.ngrams
    owns, backoffs = _answer(smoother, level)
    for context, backoff in enumerate(backoffs):
        rows = np.flatnonzero(level.context == context)
        own, lower = owns[rows], level.lower[rows]
        probability, total = own + backoff * lower, own.sum() + backoff
        if not np.isfinite(total):
            flaw = "a value is not a finite number. Is something divided by zero?"
        elif backoff < 0:
            flaw = "the back-off weight is negative."
        elif backoff and not smoother.backs_off:
            flaw = "the back-off weight is not 0, although `backs_off` is false."
        elif abs(total - 1) > _TOLERANCE * (1 + backoff):
            flaw = (
                f"the probabilities sum to {total:.10g}, not 1: the own masses to "
                f"{own.sum():.10g}, and the back-off weight is {backoff:.10g}. What is taken "
                "from the seen words must be exactly what backs off."
            )
        elif probability.min() <= 0:
            flaw = "a word that was seen has a probability of 0 or less, and so no surprisal."
        elif smoother.backs_off and not backoff and len(rows) < level.vocabulary_size:
            flaw = (
                "the back-off weight is 0, which makes unseen words impossible. If that is "
                "meant, set `backs_off: ClassVar[bool] = False`."
            )
        else:
            continue
        history = " ".join(ngrams[rows[0]][:-1])
        lines = [
            f"  {_conditional(ngrams[row])} = own {o:.6g} + backoff {backoff:.6g} * lower {low:.6g}"
            f" = {p:.6g}  (count {level.count[row]:.0f})"
            for row, o, low, p in zip(rows, own, lower, probability, strict=True)
        ]
        where = f"After `{history}`" if history else "Among the unigrams"
        raise ConformanceError("\n".join([f"{where}, {flaw}", *lines, str(corpus)]))


def checks(smoother: Smoother, _: Trial) -> Checks:
    """Return the checks of a smoother, each under a name that says what it requires."""

    @cache
    def estimates(case: _Case) -> Estimates:
        return case.estimates(smoother)

    def distributions() -> None:
        for case in _CASES:
            for labelled in estimates(case).levels:
                _require_distributions(smoother, labelled, case)

    def repeatable() -> None:
        for case in _CASES:
            for level in (labelled.level for labelled in estimates(case).levels):
                first, second = (np.concatenate(_answer(smoother, level)) for _ in range(2))
                require(
                    np.allclose(first, second, _TOLERANCE, 0),
                    f"The same {level.length}-grams get another answer the second time. Blocks "
                    f"come in any order, from several threads: keep no state.\n{case}",
                )

    def blocks() -> None:
        for case in (case for case in _CASES if case.order > 1):
            cut = case.estimates(smoother, smallest_blocks=True).probabilities
            for ngram, whole in estimates(case).probabilities.items():
                require(
                    isclose(whole, cut[ngram], rel_tol=_TOLERANCE),
                    f"{_conditional(ngram)} is {whole:.10g} in large blocks, but {cut[ngram]:.10g} "
                    "in small ones, so it would change with the memory. A Level holds only some "
                    "of the contexts: take totals over a context from `sum_by_context`, and over "
                    f"the model from `counts_of_counts`.\n{case}",
                )

    def huge_counts() -> None:
        case = _BIGRAMS
        for labelled in estimates(case).levels:
            level = labelled.level
            level = replace(
                level,
                count=level.count * _HUGE,
                context_tokens=level.context_tokens * _HUGE,
                continuation_count=level.continuation_count * (_HUGE if level.is_top else 1),
            )
            corpus = f"{case}, repeated {_HUGE:,} times"
            _require_distributions(smoother, replace(labelled, level=level), corpus)

    def unseen_words() -> None:
        if not smoother.backs_off:
            return
        case = _BIGRAMS
        for labelled in estimates(case).levels:
            if (level := labelled.level).length == 1:
                size = level.vocabulary_size + _UNSEEN_WORDS
                level = replace(
                    level, vocabulary_size=size, lower=np.full(len(level.count), 1 / size)
                )
                corpus = f"{case}, with {_UNSEEN_WORDS} more words that only another fold has"
                _require_distributions(smoother, replace(labelled, level=level), corpus)

    return {
        "gives distributions that sum to 1": distributions,
        "keeps no state": repeatable,
        "does not depend on block boundaries": blocks,
        "takes counts beyond 2^32": huge_counts,
        "allows for several unseen words": unseen_words,
    }
