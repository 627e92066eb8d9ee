"""Describes a counted corpus for the results: its totals, how it was read, and its warnings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ngramlab.corpus.inputs import Inputs
from ngramlab.plugin.ngram_settings import FREQUENT
from ngramlab.plugin.word_values import WordValues
from ngramlab.prose import counted, quoted
from ngramlab.results.schema import CorpusFacts, SizeFacts
from ngramlab.study.corpus_view import SizeView, sees_all_text
from ngramlab.study.counting import CountedCorpus
from ngramlab.study.other_language import other_language
from ngramlab.study.plan import CorpusPlan

#: How far below `max_tokens` a sample may stay and still count as being of that size.
SHORT_SAMPLE = 0.02


def corpus_facts(
    corpus: CountedCorpus, values: Mapping[str, Mapping[str, WordValues]]
) -> CorpusFacts:
    """Describe a corpus. ``values`` are the models' values, by size and then by model."""
    plan, opened = corpus.plan, corpus.opened
    sizes, file_warnings, warnings, wrong_settings = [], [], [], []
    if opened:
        whole = corpus.views[plan.largest]
        if whole.folds != plan.folds:
            whole = SizeView(plan.outline, opened, plan.folds)
        sizes = [
            _totals(plan, size, view, whole, corpus.copies.get(size))
            for size, view in corpus.views.items()
        ]
        file_warnings = [*opened.corpus.all_warnings, *plan.warnings]
        warnings = _short_sample(plan, whole)
        wrong_settings = other_language(plan.outline.language, whole.frequencies)
    return CorpusFacts(
        name=plan.name,
        language=plan.outline.language.display_name or "",
        counts_lemmas=plan.inputs.rules.unit == "lemma",
        reading=_reading(plan) if opened else (),
        folds=plan.folds,
        sizes=sizes,
        parent=plan.info.parent,
        file_warnings=file_warnings,
        warnings=warnings,
        wrong_settings=wrong_settings,
        model_warnings={
            (size, model): own.warnings
            for size, by_model in values.items()
            for model, own in by_model.items()
        },
    )


def _short_sample(plan: CorpusPlan, whole: SizeView) -> list[str]:
    """Warn if long documents keep a sample well below the size that it was to have."""
    if not (wanted := plan.spec.max_tokens):
        return []
    tokens = whole.frequencies.columns.tokens or 0
    if tokens >= (1 - SHORT_SAMPLE) * wanted:
        return []
    return [
        f"The sample falls {1 - tokens / wanted:.1%} short of its {wanted:,} tokens, as whole "
        "documents are drawn and the next one was too long to fit. If the documents are whole "
        "books, read their chapters instead; otherwise another `seed` may come closer."
    ]


def _totals(
    plan: CorpusPlan, name: str, view: SizeView, whole: SizeView, copies: int | None
) -> SizeFacts:
    words, tokens = view.frequencies, view.frequencies.columns.tokens or 0
    frequent = (words.columns.count[part] > FREQUENT for part in words.slices())
    by_order = {
        model.order: values
        for model, values in view.measured.values()
        if model.order > 1 and sees_all_text(model)
    }
    documents = view.opened.corpus.documents
    if view.folds < plan.folds:
        documents = view.documents if plan.outline.has_text else None
    return SizeFacts(
        corpus=plan.name,
        name=name,
        folds=view.folds,
        tokens=tokens,
        share=tokens / (whole.frequencies.columns.tokens or 1),
        documents=documents,
        copies=copies,
        word_types=len(words),
        frequent_word_types=int(sum(map(np.count_nonzero, frequent))),
        ngram_types={n: int(own.ngram_types) for n, own in by_order.items()},
        frequent_ngram_types={n: int(own.frequent_ngram_types) for n, own in by_order.items()},
    )


def _lemmatising(inputs: Inputs) -> str:
    """Say where the lemmas came from."""
    if inputs.stores:
        return "The tokens had been replaced by their lemmas before they were counted."
    with inputs.rules.language.blamed():
        lemmatiser = inputs.rules.language.describe_lemmatizer()
    if not inputs.has_own_lemmas:
        return f"Each token was replaced by the lemma that {lemmatiser} gives it out of context."
    otherwise = f"went to {lemmatiser}" if inputs.rules.has_lemmatizer else "stayed as it was"
    return (
        "Each token was replaced by its lemma in the corpus’s annotation, the first if it had "
        f"several; one that had none {otherwise}."
    )


def _reading(plan: CorpusPlan) -> Sequence[str]:
    """Say how the corpus's files became tokens, in sentences for the methods paragraph."""
    reader, rules = plan.resolved().reader, plan.inputs.rules
    sentences = []
    if reader:
        with reader.blamed():
            sentences.append(f"We read {reader.describe()}.")
    elif plan.inputs.stores:
        sentences.append("We read n-gram counts that ngramlab had stored.")
    if plan.grouping.uses_metadata:
        sentences.append("We used only the documents that had a row in a table of metadata.")
    if by := plan.stated.group_by:
        ranges = f", in ranges of {by.step:,}" if by.step else ""
        sentences.append(
            f"We grouped the documents by {quoted(by.field)}{ranges}, and treated each group as a "
            "corpus of its own."
        )
        if by.min_tokens > 1:
            sentences.append(f"Any group of fewer than {by.min_tokens:,} tokens was left out.")
    if plan.spec.max_tokens:
        most = counted(plan.spec.max_tokens, "token")
        sentences.append(f"We drew whole documents at random, up to {most}.")
    casing = "lower-cased" if rules.lowercase else "kept in their letter case"
    lemmatising = [_lemmatising(plan.inputs)] if rules.unit == "lemma" else []
    if plan.outline.has_text and (reader is None or reader.yields == "texts"):
        with rules.active_tokenizer.blamed():
            sentences.append(f"The text was cut into tokens {rules.active_tokenizer.describe()}.")
    elif lemmatising:
        sentences.append("The tokens were taken as given.")
    else:
        return [*sentences, f"The tokens were taken as given, and {casing}."]
    return [*sentences, *lemmatising, f"{'Lemmas' if lemmatising else 'Tokens'} were {casing}."]
