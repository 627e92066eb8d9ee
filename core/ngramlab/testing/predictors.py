"""The conformance checks for predictors and language models, and helpers for their unit tests."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from functools import cache
from itertools import pairwise
from typing import get_args

import numpy as np

from ngramlab.corpus.alignment import passages_of
from ngramlab.corpus.text_rules import TextRules
from ngramlab.errors import InputError
from ngramlab.lazy import Floats
from ngramlab.plugin.corpus_data import DocumentCounts, Passages
from ngramlab.plugin.language import Language
from ngramlab.plugin.predictor import CorpusOutline, Evidence, LanguageModel, Predictor
from ngramlab.stimuli.scoring import scored_by
from ngramlab.study.corpus_view import OpenCorpus, SizeView
from ngramlab.study.predicting import values_from
from ngramlab.testing.corpora import open_corpus, trial_documents
from ngramlab.testing.trial import Checks, ConformanceError, Trial, require, unless_refused

#: Neural models compute in single precision, and round differently in each shape of batch.
_TOLERANCE = 1e-3
_TEXTS = ("The cat sat on the road.", "She was by the river, they said.", "Naïve café 🙂 dog")


def predict(
    predictor: Predictor, documents: Iterable[str], *, language: Language | str = "generic"
) -> dict[str, float]:
    """Return each word's value in a corpus of these documents, the most frequent word first."""
    with open_corpus(documents, language) as corpus:
        return _values(predictor, corpus)


def make_passages(texts: Sequence[str], *, language: Language | str = "generic") -> Passages:
    """Cut texts into tokens, as a language model gets them.

    >>> make_passages(["The cat."]).forms.to_pylist()
    ['the', 'cat', '.']
    """
    return passages_of(texts, TextRules(language=Language.model_validate(language)))


def surprisals(
    model: LanguageModel,
    texts: Sequence[str],
    *,
    corpus: Iterable[str] | None = None,
    language: Language | str = "generic",
) -> list[list[float]]:
    """Return the bits of each token of each text. By default the texts are also the corpus."""
    with open_corpus(texts if corpus is None else corpus, language) as view:
        model.check(view.outline)
        return [bits.tolist() for bits in _by_text(model, texts, view)]


def _values(predictor: Predictor, corpus: SizeView) -> dict[str, float]:
    with predictor.blamed():
        predictor.check(corpus.outline)
    found = values_from(predictor, corpus)
    words = found.forms(slice(None)).to_pylist()
    return dict(zip(words, found.columns.context_bits.tolist(), strict=True))


def _by_text(model: LanguageModel, texts: Sequence[str], corpus: SizeView) -> list[Floats]:
    passages = make_passages(texts, language=corpus.outline.language)
    bits = scored_by(model, passages, corpus)
    return [bits[start:stop] for start, stop in pairwise(passages.offsets)]


def _are_close(first: Floats | float, second: Floats | float) -> bool:
    return bool(np.allclose(first, second, rtol=_TOLERANCE, atol=_TOLERANCE, equal_nan=True))


class _RowByRow(SizeView):
    """A view that hands out its counts by document in the smallest blocks possible."""

    def document_counts(self) -> Iterator[DocumentCounts]:
        for block in super().document_counts():
            columns = [getattr(block, field.name) for field in fields(block)]
            for row in range(len(block.word)):
                yield DocumentCounts(*(column[row : row + 1] for column in columns))


class _NoCorpus(SizeView):
    """The view for a spec without a corpus. Asking it for the corpus fails the check."""

    @property
    def opened(self) -> OpenCorpus:
        raise ConformanceError("`needs_corpus` is false, but it asked for the corpus's words.")


def checks(predictor: Predictor, trial: Trial) -> Checks:
    documents = cache(lambda: trial_documents(trial.samples))

    @cache
    def values() -> dict[str, float]:
        with open_corpus(documents(), trial.language) as corpus:
            counts = corpus.counts.copy()
            found = _values(predictor, corpus)
            require(
                np.array_equal(counts, corpus.counts),
                "It changed `corpus.counts`, which all the models share. Work on a copy.",
            )
        return found

    def gives_values() -> None:
        for word, value in values().items():
            require(not np.isinf(value), f"{word!r} has the value {value}. NaN leaves a word out.")
        if np.isnan(list(values().values())).all():
            raise InputError(
                "it has a value for none of the words that it was tried on",
                fix="give a text with words that it knows: --sample FILE.",
            )

    def agrees(view: type[SizeView], advice: str) -> None:
        with open_corpus(documents(), trial.language, view) as corpus:
            again = _values(predictor, corpus)
        for word, value in values().items():
            other = again.get(word, np.nan)
            require(_are_close(value, other), f"{word!r} got {value}, and then {other}.\n{advice}")

    def needs_no_corpus() -> None:
        outline = CorpusOutline(trial.language, lowercase=True, exists=False, has_text=False)
        _values(predictor, _NoCorpus(outline, None, 1))

    def takes_one_word() -> None:
        found = predict(predictor, ["cat"], language=trial.language)
        require(not np.isinf(list(found.values())).any(), f"A corpus of one word gives {found}.")

    found: dict[str, Callable[[], object]] = {
        "says what its values are": lambda: _says_what_its_values_are(predictor)
    }
    if isinstance(predictor, LanguageModel):
        found.update(_token_checks(predictor, trial))
    found |= {
        "gives each word a value": gives_values,
        "gives the same values again": lambda: agrees(
            SizeView, "Values are cached and published, so seed any random numbers by a setting."
        ),
        "does not depend on the size of blocks": lambda: agrees(
            _RowByRow,
            "A word comes in several rows of a block, and in several blocks. Add up with "
            "`np.add.at`: `sums[block.word] += ...` counts only one of its rows.",
        ),
        "takes or refuses a tiny corpus": unless_refused(takes_one_word),
    }
    if not predictor.needs_corpus:
        found["works without a corpus"] = unless_refused(needs_no_corpus)
    return found


def _says_what_its_values_are(predictor: Predictor) -> None:
    require(
        predictor.evidence in get_args(Evidence),
        f"`evidence` is {predictor.evidence!r}, but must be one of {get_args(Evidence)}.",
    )
    for setting, pattern in predictor.grid.items():
        require(setting in type(predictor).model_fields, f"`grid` has `{setting}`: no setting.")
        require("{}" in pattern, f"In `grid`, {pattern!r} needs {{}} for the setting's value.")


def _token_checks(model: LanguageModel, trial: Trial) -> Checks:
    def scored(*batches: Sequence[str]) -> list[Floats]:
        with open_corpus(trial_documents(trial.samples), trial.language) as corpus:
            with model.blamed():
                model.check(corpus.outline)
            return [bits for texts in batches for bits in _by_text(model, texts, corpus)]

    together = cache(lambda: scored(_TEXTS))

    def gives_bits() -> None:
        for text, bits in zip(_TEXTS, together(), strict=True):
            require(
                not (bits < -_TOLERANCE).any(),
                f"{text!r} gets {bits.tolist()}. A surprisal is -log2 of a probability, and so is "
                "never negative. NaN leaves a token out.",
            )

    def scores_texts_apart() -> None:
        apart = scored(*([text] for text in _TEXTS))
        for text, alone, among in zip(_TEXTS, apart, together(), strict=True):
            require(
                _are_close(alone, among),
                f"{text!r} gets {alone.tolist()} alone, but {among.tolist()} among other texts.\n"
                "Start afresh at each of `passages.offsets`, and keep nothing between calls.",
            )

    def takes_stimuli() -> None:
        with open_corpus(trial_documents(trial.samples), trial.language) as corpus:
            scored_by(model, Passages.of_words(_TEXTS), corpus)

    return {
        "gives each token its bits": gives_bits,
        "scores each text by itself": scores_texts_apart,
        "takes a text of no tokens": lambda: scored(["", _TEXTS[0], ""], [""]),
        "takes words as they stand between spaces": takes_stimuli,
    }
