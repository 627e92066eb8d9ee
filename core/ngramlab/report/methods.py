"""Writes the methods text for an article, from the components' own descriptions."""

from collections.abc import Iterator, Sequence

from ngramlab.plugin.ngram_settings import CROSS_VALIDATION_FOLDS
from ngramlab.plugin.study import ModelInfo
from ngramlab.prose import (
    counted,
    distinct,
    grouped,
    listed,
    percent,
    printable,
    quoted,
    span,
    with_unit,
)
from ngramlab.results.schema import AnalysisResult, CorpusFacts, RunResult

#: The totals of more corpora than this are given as ranges.
MOST_CORPORA_IN_FULL = 6


def methods_paragraphs(run: RunResult) -> list[str]:
    """Describe the corpora, then the models, then each analysis."""
    corpora = run.counted_corpora
    families = grouped(run.models.values(), lambda model: model.grid or model.name)
    opening = [f"We used ngramlab {run.version}."]
    if corpora:
        opening += _corpora(corpora)
    paragraphs = [
        opening,
        [*(_model(name, family) for name, family in families.items()), *_unseen_text(run)],
        *([*_words(run, analysis), analysis.findings.methods] for analysis in run.analyses),
    ]
    return [text for own in paragraphs if (text := " ".join(filter(None, own)))]


def _names(corpora: Sequence[CorpusFacts]) -> str:
    return listed(quoted(corpus.name) for corpus in corpora)


def _corpora(corpora: Sequence[CorpusFacts]) -> Iterator[str]:
    yield _languages(corpora)
    yield from _reading(corpora)
    if len(corpora) > MOST_CORPORA_IN_FULL:
        yield f"The corpora each yielded {_totals(corpora)}."
    else:
        for corpus in corpora:
            name = "corpus" if len(corpora) == 1 else f"corpus {quoted(corpus.name)}"
            part = "The" if corpus.largest.share == 1 else "The analysed part of the"
            yield f"{part} {name} yielded {_totals([corpus])}."
    yield (
        "All these tokens, including any punctuation marks and numbers among them, were counted "
        "and could serve as context."
    )
    for folds, own in grouped(corpora, lambda corpus: corpus.folds).items():
        whose = f" of {_names(own)}" if len(own) < len(corpora) else ""
        if folds > 1 and all(corpus.largest.documents for corpus in own):
            yield f"The documents{whose} were divided at random into {folds:,} folds."
        elif folds > 1:
            yield f"The counts{whose} were in {folds:,} folds."
    if any(len(corpus.sizes) > 1 or corpus.largest.share < 1 for corpus in corpora):
        by_name = grouped((size for c in corpora for size in c.sizes), lambda size: size.name)
        sizes = listed(
            f"{quoted(name)} ({_ranged([size.folds for size in own], 'fold')}, "
            f"{span((size.share for size in own), percent)} of the tokens)"
            for name, own in by_name.items()
        )
        yield f"We analysed the {'size' if len(by_name) == 1 else 'sizes'} {sizes}."


def _languages(corpora: Sequence[CorpusFacts]) -> str:
    by_language = grouped(corpora, lambda corpus: corpus.language)
    if len(corpora) == 1:
        language = corpora[0].language
        return f"The corpus was in {language}." if language else "No language was specified."
    if all(corpus.name.casefold() == corpus.language.casefold() for corpus in corpora):
        return f"There were {len(corpora):,} corpora, one each in {listed(by_language)}."
    groups = (
        f"{_names(own)} in {language or 'no specified language'}"
        for language, own in by_language.items()
    )
    return f"There were {len(corpora):,} corpora: {'; '.join(groups)}."


def _reading(corpora: Sequence[CorpusFacts]) -> Iterator[str]:
    """Describe each step of reading once, naming the corpora if it applies only to some."""
    steps = [
        (place, text, corpus) for corpus in corpora for place, text in enumerate(corpus.reading)
    ]
    steps.sort(key=lambda step: step[0])

    def for_any_language(step: tuple[int, str, CorpusFacts]) -> str:
        _, text, corpus = step
        if not corpus.language:
            return text
        return text.replace(f" for {corpus.language}", " for the corpus’s language")

    was_for_all = True
    for general, alike in grouped(steps, for_any_language).items():
        _, texts, owners = zip(*alike, strict=True)
        text = general if len(set(texts)) > 1 else texts[0]
        is_for_all = len(owners) >= len(corpora)
        if is_for_all and was_for_all:
            yield text
        else:
            whose = "all corpora" if is_for_all else _names(owners)
            yield f"For {whose}, {text[:1].lower()}{text[1:]}"
        was_for_all = is_for_all


def _ranged(numbers: Sequence[int], noun: str) -> str:
    return f"{span(numbers)} {noun}s" if len(set(numbers)) > 1 else counted(numbers[0], noun)


def _totals(corpora: Sequence[CorpusFacts]) -> str:
    sizes = [corpus.largest for corpus in corpora]
    text = _ranged([size.tokens for size in sizes], "token")
    if all(size.word_types for size in sizes):
        text += f" of {_ranged([size.word_types or 0 for size in sizes], 'word type')}"
    if all(size.documents for size in sizes):
        text += f" in {_ranged([size.documents or 0 for size in sizes], 'document')}"
    return text


def _model(name: str, family: Sequence[ModelInfo]) -> str:
    first = family[0]
    if len(family) == 1:
        added = ", added as a cross-check," if first.is_added else ""
        return f"The model {quoted(name)}{added} gave each word {first.description}."
    options = {key: distinct(model.options[key] for model in family) for key in first.options}
    varied = [
        f"{key.replace('_', ' ')} ({printable(listed(own, 'or'))})"
        for key, own in options.items()
        if len(own) > 1
    ]
    choices = f", which differed in {listed(varied)}" if varied else ""
    return (
        f"The grid {quoted(name)} had {len(family):,} models{choices}. Its first gave each word "
        f"{first.description}."
    )


def _unseen_text(run: RunResult) -> Iterator[str]:
    """Say how held-out and cross-validated models were kept from the text that they scored."""
    settings = [model.ngram for model in run.models.values() if model.ngram]
    checked = [c for c in run.counted_corpora if c.largest.copies is not None]
    if any(own.cross_validated for own in settings) and any(c.folds == 1 for c in checked):
        yield (
            f"For cross-validation alone, a corpus without folds was divided at random into "
            f"{CROSS_VALIDATION_FOLDS} folds of documents."
        )
    if copies := sum(corpus.largest.copies or 0 for corpus in checked):
        yield (
            f"{counted(copies, 'document')} repeated another; for held-out and cross-validated "
            "models, all the copies of a document were kept in one fold."
        )


def _words(run: RunResult, analysis: AnalysisResult) -> Iterator[str]:
    if not analysis.selections:
        return
    which = f"For the analysis {quoted(analysis.name)}, we" if len(run.analyses) > 1 else "We"
    among = "all word types"
    if filters := analysis.filters:
        # A filter's description may have commas and an "and" of its own.
        among = f"the word types that {', and that '.join(filters)}"
    yield f"{which} considered {among}."
    if filters:
        yield "This choice changed no count and no model."

    tops = sorted(top for top in analysis.tops if top)
    taken = [f"the {listed(f'{top:,}' for top in tops)} most frequent of them"] if tops else []
    if None in analysis.tops:
        taken.append("all of them")
    text = f"We took {', and also '.join(taken)}"
    if tops and (few := [own.passed for own in analysis.selections if own.passed < tops[-1]]):
        text += f", or all where there were fewer ({span(few)})"
    yield f"{text}."

    outcomes = [with_unit(own.description, own.unit) for own in analysis.outcomes.values()]
    if outcomes:
        yield f"The {'outcome was' if len(outcomes) == 1 else 'outcomes were'} {listed(outcomes)}."
    for own in analysis.outcomes.values():
        if own.source:
            yield f"The values of {own.description} were {own.source}."
    yield from lacking_outcomes(analysis)
    if any(values.null_count for words in analysis.words for values in words.values.values()):
        yield "Words to which a model gave no value were left out wherever that model took part."


def lacking_outcomes(analysis: AnalysisResult) -> Iterator[str]:
    """Count the analysed words that have no value for an outcome, in a sentence for each."""
    for label, outcome in analysis.outcomes.items():
        columns = [words.outcomes[label] for words in analysis.words]
        if missing := sum(column.null_count for column in columns):
            together = " in all corpora together" if len(columns) > 1 else ""
            yield (
                f"Of the {counted(sum(map(len, columns)), 'word')} taken{together}, {missing:,} "
                f"had no value for {outcome.description}, and {'was' if missing == 1 else 'were'} "
                "left out of its results."
            )
