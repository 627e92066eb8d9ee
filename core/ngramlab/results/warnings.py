"""Makes the warnings of a run. One that holds for several corpora or models is given once."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ngramlab.prose import distinct, grouped, named, percent, quoted, span
from ngramlab.results.schema import Caveat, RunResult

#: A filter or an outcome is judged on the most frequent words that it is given, as even the right
#: dictionary lacks most rare ones.
JUDGED_WORDS = 1000
#: A filter or an outcome that knows a smaller share of those words is probably set up wrongly.
#: Of German words, the German dictionary knows 96%, and the Dutch and Swedish ones up to 18%.
ALMOST_NOTHING = 0.25
#: How far a size's share of the tokens may be from its share of the folds.
UNEVEN = 0.2
#: Corpora count as equally large if the largest has at most so many times the smallest's tokens.
SAME_SIZE = 1.1
#: Past this share, ties at 0 bits decide a noticeable part of the ranking.
MANY_ZERO_BIT_WORDS = 0.05
CHECK_SETTINGS = "the corpus's `language`, and the file, column and encoding that it reads."
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def warnings_of(run: RunResult) -> list[Caveat]:
    """Return every warning once, the signs of a wrong setting first."""
    corpora = run.counted_corpora
    of_corpora = ((text, corpus.name) for corpus in corpora for text in corpus.wrong_settings)
    signs = [
        *_merged(of_corpora, [_corpus_noun(run)]),
        *(text for c in corpora for text in unused_folds(c.largest.name, c.largest.folds, c.folds)),
        *_poor_filters(run),
        *_poor_outcomes(run),
    ]
    others = [
        *_of_files(run),
        *_of_corpora(run),
        *_unequal_corpora(run),
        *_uneven_sizes(run),
        *_copies(run),
        *_of_models(run),
        *_zero_bit_words(run),
        *_short_tops(run),
        *_of_analyses(run),
    ]
    return [
        *(Caveat(text=text, wrong_setting=True) for text in distinct(signs)),
        *(Caveat(text=text) for text in distinct(others)),
    ]


def unused_folds(size: str, used: int, folds: int) -> list[str]:
    """Warn if even the largest size leaves folds out. `ngramlab check` uses this too."""
    if used == folds:
        return []
    return [
        f"No size has the whole corpus: the largest, {quoted(size)}, takes {used} of the {folds} "
        f"folds, so about {1 - used / folds:.0%} of the text is not analysed. To use it, give a "
        "size the value `all` under `sizes`."
    ]


def _in_corpora(run: RunResult, names: Iterable[str]) -> str:
    """Say which corpora something concerns, unless the run has only one."""
    return f" in {named('corpus', names)}" if len(run.corpora) > 1 else ""


def _in_analyses(run: RunResult, names: Iterable[str]) -> str:
    return f" in {named('analysis', names)}" if len(run.analyses) > 1 else ""


def _merged(given: Iterable[Sequence[str]], nouns: Sequence[str]) -> Iterator[str]:
    """Merge warnings that differ only in their numbers, and name all that each concerns.

    Each of ``given`` is a text, followed by a name for each of ``nouns``: for the nouns "model" and
    "corpus", ``(text, "bigram", "novels")``. The names for an empty noun are left out.
    """

    def subjects(warnings: Sequence[Sequence[str]]) -> str:
        _, *names = zip(*warnings, strict=True)
        return " in ".join(named(noun, own) for noun, own in zip(nouns, names, strict=True) if noun)

    for alike in grouped(given, lambda warning: _NUMBER.sub("0", warning[0])).values():
        text = alike[0][0]
        same = [own for own in alike if own[0] == text]
        others = [own for own in alike if own[0] != text]
        if not any(nouns):
            yield " ".join(distinct(own[0] for own in alike))
        elif not others:
            yield f"{text} This concerns {subjects(same)}."
        elif subjects(others) == subjects(same):
            yield f"{text} This concerns {subjects(same)}, more than once and with other numbers."
        else:
            yield (
                f"{text} This concerns {subjects(same)} and, with other numbers, "
                f"{subjects(others)}."
            )


def _corpus_noun(run: RunResult) -> str:
    return "corpus" if len(run.corpora) > 1 else ""


def _of_files(run: RunResult) -> Iterator[str]:
    """Give each warning from reading once for a corpus of the spec, however many groups it has."""
    by_name = grouped(run.corpora, lambda corpus: corpus.parent or corpus.name)
    given = (
        (text, name)
        for name, groups in by_name.items()
        for text in distinct(text for group in groups for text in group.file_warnings)
    )
    return _merged(given, ["corpus" if len(by_name) > 1 else ""])


def _of_corpora(run: RunResult) -> Iterator[str]:
    given = ((text, corpus.name) for corpus in run.corpora for text in corpus.warnings)
    return _merged(given, [_corpus_noun(run)])


def _of_models(run: RunResult) -> Iterator[str]:
    given = (
        (text, model, corpus.name)
        for corpus in run.corpora
        for (_, model), texts in corpus.model_warnings.items()
        for text in texts
    )
    return _merged(given, ["model", _corpus_noun(run)])


def _of_analyses(run: RunResult) -> Iterator[str]:
    given = ((text, own.name) for own in run.analyses for text in own.findings.warnings)
    return _merged(given, ["analysis" if len(run.analyses) > 1 else ""])


def _unequal_corpora(run: RunResult) -> Iterator[str]:
    """Warn if an analysis sets corpora of different sizes side by side."""
    tokens = {corpus.name: corpus.largest.tokens for corpus in run.counted_corpora}
    for analysis in run.analyses:
        sizes = {name: tokens[name] for name in analysis.corpora if name in tokens}
        if not sizes:
            continue
        smallest, largest = min(sizes, key=sizes.__getitem__), max(sizes, key=sizes.__getitem__)
        if sizes[largest] > SAME_SIZE * sizes[smallest]:
            yield (
                f"The corpora differ in size, from {sizes[smallest]:,} tokens in "
                f"{quoted(smallest)} to {sizes[largest]:,} in {quoted(largest)}. Results change "
                "with the amount of text, so that alone can make them differ. To cut all texts to "
                "one size, write `max_tokens: smallest` under `corpus`; counts cannot be cut."
            )


def _uneven_sizes(run: RunResult) -> Iterator[str]:
    uneven = [
        (size, size.folds / corpus.folds)
        for corpus in run.corpora
        for size in corpus.sizes
        if abs(size.share * corpus.folds / size.folds - 1) > UNEVEN
    ]
    for name, own in grouped(uneven, lambda pair: pair[0].name).items():
        folds = span((share for _, share in own), "{:.0%}".format)
        tokens = span((size.share for size, _ in own), "{:.0%}".format)
        yield (
            f"The size {quoted(name)} has {folds} of the folds but {tokens} of the tokens"
            f"{_in_corpora(run, (size.corpus for size, _ in own))}, as the documents are few or of "
            "very unequal length."
        )


def _copies(run: RunResult) -> Iterator[str]:
    sizes = [corpus.largest for corpus in run.counted_corpora if corpus.largest.copies]
    if copies := sum(size.copies or 0 for size in sizes):
        subject = "1 document is a copy" if copies == 1 else f"{copies:,} documents are copies"
        yield (
            f"{subject} of another{_in_corpora(run, (size.corpus for size in sizes))}. Copies "
            "count towards frequencies and in-sample values, but no held-out or cross-validated "
            "model has seen a copy of the text that it scores."
        )


class _Match(NamedTuple):
    """How many of a corpus's most frequent words a filter kept, or an outcome had a value for."""

    name: str
    analysis: str
    corpus: str
    known: int
    words: int


def _poor_matches(run: RunResult, matches: Iterable[_Match]) -> Iterator[tuple[str, str]]:
    """Yield the name of each that matched almost nothing, and a phrase on how little and where."""
    poor = (match for match in matches if match.known < ALMOST_NOTHING * match.words)
    for name, own in grouped(poor, lambda match: match.name).items():
        _, analyses, corpora, known, words = zip(*own, strict=True)
        where = _in_analyses(run, analyses) + _in_corpora(run, corpora)
        yield quoted(name), f"only {span(known)} of the {span(words)} most frequent words{where}"


def _poor_filters(run: RunResult) -> Iterator[str]:
    matches = (
        _Match(step.name, analysis.name, selection.corpus, *step.kept_of_commonest)
        for analysis in run.analyses
        for selection in run.main_selections(analysis)
        for step in selection.steps
    )
    for name, few in _poor_matches(run, matches):
        yield f"The filter {name} keeps {few}. Check {CHECK_SETTINGS}"


def _poor_outcomes(run: RunResult) -> Iterator[str]:
    matches = (
        _Match(outcome, analysis.name, selection.corpus, *known)
        for analysis in run.analyses
        for selection in run.main_selections(analysis)
        for outcome, known in selection.known_of_commonest.items()
    )
    for name, few in _poor_matches(run, matches):
        yield f"The outcome {name} has a value for {few}. Check {CHECK_SETTINGS}"


def _short_tops(run: RunResult) -> Iterator[str]:
    short = []
    for analysis in run.analyses:
        asked = max(filter(None, analysis.tops), default=0)
        short += [(asked, analysis, own) for own in analysis.selections if own.passed < asked]
    for asked, own in grouped(short, lambda found: found[0]).items():
        analyses = {analysis.name: analysis for _, analysis, _ in own}
        selections = [selection for _, _, selection in own]
        where = _in_corpora(run, (selection.corpus for selection in selections))
        if not where and len(own) < sum(len(one.selections) for one in analyses.values()):
            where = " at some sizes or under some models"
        yield (
            f"You asked for the {asked:,} most frequent words{_in_analyses(run, analyses)}, but "
            f"only {span(selection.passed for selection in selections)} pass the filters{where}. "
            "All of those were used."
        )


def _zero_bit_words(run: RunResult) -> Iterator[str]:
    sparse = [
        sample
        for analysis in run.analyses
        for sample in analysis.samples
        if sample.zero_bit_share >= MANY_ZERO_BIT_WORDS
        and run.models[sample.model].evidence == "in-sample"
    ]
    if sparse:
        shares = span((sample.zero_bit_share for sample in sparse), lambda s: percent(s, 0))
        yield (
            f"Under {named('model', (sample.model for sample in sparse))}, {shares} of the "
            f"analysed words{_in_corpora(run, (s.corpus for s in sparse))} look perfectly "
            "predictable (0 bits), since the corpus has no other word in their contexts. Counts so "
            "sparse say little about the hypothesis. Use cross-validated values, more text, fewer "
            "words or a lower order."
        )
