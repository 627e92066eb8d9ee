"""Merges the rows of a file, in which a word may come many times, into one row per word."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field

import ngramlab
from ngramlab.lazy import Floats, Ints, np, pa, pc

Merge = Literal["mean", "sum", "first"]
#: A column's values, or the error that it gave, which is raised only if an outcome asks for it.
Values = Floats | ngramlab.InputError
MinTokens = Annotated[
    int,
    Field(ge=1, description="Leave out words with fewer tokens, whose means are uncertain."),
]


class Entries:
    """Groups rows by their normalised word. A row whose word is null belongs to none."""

    def __init__(self, words: pa.Array, file: object) -> None:
        encoded = pc.dictionary_encode(words)
        self._file = file
        self._words = encoded.dictionary
        self._word_of: Ints = np.asarray(encoded.indices.fill_null(-1))
        if not len(self._words):
            raise ngramlab.InputError("there are no words here", file=file, fix="check the path.")

    def merge(self, values: Values, how: Merge, weights: Floats | None = None) -> Values:
        """Return a value per word, from those of its rows that have one."""
        if isinstance(values, ngramlab.InputError):
            return values
        weights = np.ones(len(values)) if weights is None else weights
        rows = np.flatnonzero((self._word_of >= 0) & ~np.isnan(values) & (weights > 0))
        values, weights = values[rows], weights[rows]
        known, first, group = np.unique(self._word_of[rows], return_index=True, return_inverse=True)
        merged = np.full(len(self._words), np.nan)
        merged[known] = np.bincount(group, values) if how == "sum" else values[first]
        if how == "mean":
            # Averaging the differences keeps equal values exactly equal, and so tied in rank.
            differences = weights * (values - values[first][group])
            merged[known] += np.bincount(group, differences) / np.bincount(group, weights)
        return merged

    def spoken(self, tokens: Floats, columns: Mapping[str, Values], min_tokens: int) -> pa.Table:
        """Make a lexicon of means, weighting each row by its number of spoken ``tokens``."""
        merged = {name: self.merge(values, "mean", tokens) for name, values in columns.items()}
        # 0.61 - 0.25 and 1.36 - 1.00 differ in the last digit, which must not decide a rank.
        rounded: dict[str, Values] = {
            name: values.round(9) if isinstance(values, np.ndarray) else values
            for name, values in merged.items()
        }
        table = self.table({"tokens": self.merge(tokens, "sum"), **rounded})
        return self.frequent(table, tokens, min_tokens)

    def frequent(self, table: pa.Table, tokens: Floats, min_tokens: int) -> pa.Table:
        """Keep the lexicon's words whose rows have at least so many ``tokens`` together."""
        if min_tokens == 1:
            return table
        has_word = self._word_of >= 0
        totals = np.bincount(self._word_of[has_word], tokens[has_word])
        if totals.max() < min_tokens:
            cause = f"no word has {min_tokens:,} tokens here; the most is {totals.max():,.0f}"
            raise ngramlab.InputError(cause, file=self._file, fix="lower `min_tokens`.")
        return table.filter(totals >= min_tokens)

    def pronounced(self, counts: Floats) -> pa.Table:
        """Make the lexicon of each word's first pronunciation, from (syllables, phonemes) rows."""
        names = ("syllables", "phonemes")
        return self.table({n: self.merge(c, "first") for n, c in zip(names, counts.T, strict=True)})

    def table(self, columns: Mapping[str, Values]) -> pa.Table:
        """Make the lexicon from merged columns. An error goes into its column's metadata."""
        fields, arrays = [pa.field("word", self._words.type)], [self._words]
        for name, values in columns.items():
            if isinstance(values, ngramlab.InputError):
                parts = {key: getattr(values, key) for key in ("cause", "file", "line", "fix")}
                metadata = {key: str(part) for key, part in parts.items() if part is not None}
                fields.append(pa.field(name, pa.null(), metadata=metadata))
                arrays.append(pa.nulls(len(self._words)))
            else:
                fields.append(pa.field(name, pa.float64()))
                arrays.append(pa.array(values, mask=np.isnan(values)))
        return pa.Table.from_arrays(arrays, schema=pa.schema(fields))
