"""Builds the data for the report's word search, which `words.js` searches and sorts.

A list is one zlib stream: its columns of numbers, then its words with a line break between them.
A column is rounded to whole steps, stored as little-endian doubles, and laid out byte by byte
(all first bytes, then all second ones), which compresses far better than number by number.
"""

import base64
import math
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from ngramlab.prose import capitalized, counted, printable, quoted, with_unit
from ngramlab.results.schema import AnalysisResult, RunResult, WordList

#: What all the lists together may add to the page.
MOST_BYTES = 7_000_000
#: Words times columns, in all the lists. It bounds the work of packing and of the browser.
MOST_CELLS = 5_000_000
#: A spreadsheet has little more than so many rows.
MOST_WORDS = 1_000_000
#: The digits that a column's largest value keeps.
SIGNIFICANT_DIGITS = 4
DECIMALS_OF_BITS = 2


def packed_lists(run: RunResult) -> list[dict[str, Any]]:
    """Return every list of words as `words.js` reads it.

    Where they do not all fit, the longest lists lose their rarest words.
    """
    lists = [(a, words) for a in run.analyses for words in a.words if len(words.words)]
    if not lists:
        return []
    lengths = np.array([len(words.words) for _, words in lists])
    widths = np.array([3 + len(words.outcomes) + len(words.values) for _, words in lists])
    most = min(int(lengths.max()), MOST_WORDS)
    while np.minimum(lengths, most) @ widths > MOST_CELLS:
        most = most * 9 // 10
    while True:
        packed = [_packed(run, analysis, words, most) for analysis, words in lists]
        size = sum(len(own["data"]) for own in packed)
        if size <= MOST_BYTES or most <= 1:
            return packed
        most = max(1, int(0.95 * most * MOST_BYTES / size))


def _packed(run: RunResult, analysis: AnalysisResult, words: WordList, most: int) -> dict[str, Any]:
    shown = words.words[:most].to_pylist()
    if not "".join(shown).isprintable():
        shown = [*map(printable, shown)]
    columns, parts = [], []
    for quantity, unit, column in _columns(run, analysis, words):
        values = np.asarray(column[:most].to_numpy(zero_copy_only=False), np.float64)
        digits = DECIMALS_OF_BITS if unit == "bits" else decimals_for(values)
        # Adding 0.0 turns -0.0 into 0.0.
        steps = (np.round(values * 10.0**digits) + 0.0).astype("<f8")
        parts.append(steps.view(np.uint8).reshape(-1, 8).T.tobytes())
        columns.append({"heading": printable(with_unit(quantity, unit)), "digits": digits})
    stream = zlib.compress(b"".join([*parts, "\n".join(shown).encode()]), level=4)
    names = [analysis.name] if len(run.analyses) > 1 else []
    if len(run.corpora) > 1:
        names.append(words.corpus)
    return {
        "name": printable(", ".join(names)),
        "words": len(shown),
        "isWhole": len(shown) == len(words.words),
        "note": " ".join(_notes(run, analysis, words, len(shown))),
        "columns": columns,
        "data": base64.b64encode(stream).decode(),
    }


def decimals_for(values: np.ndarray) -> int:
    """Choose how many decimals a column is shown with: none if all its values are whole."""
    known = values[np.isfinite(values)]
    if (known == np.round(known)).all():
        return 0
    return min(20, max(0, SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(np.abs(known).max()))))


def _columns(
    run: RunResult, analysis: AnalysisResult, words: WordList
) -> Iterator[tuple[str, str, pa.Array]]:
    """Yield each column of numbers, after its quantity and its unit."""
    yield "Count", "", words.counts
    for label, values in words.outcomes.items():
        outcome = analysis.outcomes[label]
        yield capitalized(outcome.description), outcome.unit, values
    yield "1-gram surprisal", "bits", words.unigram_bits
    for name, values in words.values.items():
        yield f"Model {quoted(name)}", run.models[name].unit, values


def _notes(run: RunResult, analysis: AnalysisResult, words: WordList, shown: int) -> Iterator[str]:
    total = len(words.words)
    if shown < total:
        yield (
            f"To keep the page small, it holds the {shown:,} most frequent of the {total:,} "
            "analysed words. samples.parquet has them all."
        )
    if any(len(own.sizes) > 1 for own in run.corpora if own.name == words.corpus):
        yield f"The values are those of the size {quoted(words.size)}."
    families = [s for s in analysis.selections if (s.corpus, s.size) == (words.corpus, words.size)]
    if len(families) > 1:
        yield (
            "The models differ in their counts, and so in their most frequent words. All those "
            f"are listed, with the counts of {quoted(families[0].models[0])} for its own words."
        )
    lacking = {analysis.outcomes[k].description: own for k, own in words.outcomes.items()}
    lacking |= {f"the model {quoted(name)}": own for name, own in words.values.items()}
    for subject, values in lacking.items():
        if missing := values.null_count:
            has = "has" if missing == 1 else "have"
            yield (
                f"{missing:,} of the {counted(total, 'word')} {has} no value for "
                f"{printable(subject)}, shown as a dash."
            )
