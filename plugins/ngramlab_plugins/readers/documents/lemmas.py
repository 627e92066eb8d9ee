"""Interprets a tagger's lemma column: placeholders such as `<unknown>`, and alternatives."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

import ngramlab
from ngramlab.lazy import Bools, Ints, np, pa, pc
from ngramlab.native.strings import as_strings, taken
from ngramlab_plugins.readers.documents.matching import among, indices_containing

CardinalTags = Annotated[
    tuple[str, ...],
    Field(description="Part-of-speech tags that mark a cardinal number, as the lemma @card@ does."),
]
_NUMBER = "@card@"
NO_LEMMA = ("", "_", "--", "<unknown>", "<UNKNOWN>", "@ord@", _NUMBER)


def lemmas_of(
    forms: pa.Array,
    lemmas: pa.Array,
    cardinal: Bools,
    repeats: Ints,
    tags: pa.Array | None = None,
) -> ngramlab.Lemmas:
    """Turn placeholders into unknown lemmas, and `a|b` into a row for each alternative.

    The first alternative stays in its row, and stands for the tokens. The others come at the end,
    without tags, so that each token's tag counts once.
    """
    barred = indices_containing(lemmas, "|")
    barred = barred[np.asarray(pc.match_substring_regex(lemmas.take(barred), r"[^|]"))]
    if len(barred):
        lists = pc.split_pattern(pc.utf8_trim(lemmas.take(barred), "|"), "|")
        firsts = np.asarray(lists.offsets)[:-1]
        further = np.delete(np.arange(len(lists.values)), firsts)
        owners = barred[np.asarray(pc.list_parent_indices(lists))[further]]
        rows = np.concatenate([np.arange(len(forms)), owners])
        order = np.concatenate([np.arange(len(forms)), len(forms) + further])
        order[barred] = len(forms) + firsts
        lemmas = pa.concat_arrays([lemmas, lists.values]).take(order)
        forms, cardinal, repeats = forms.take(rows), cardinal[rows], repeats[rows]
        if tags is not None:
            tags = pa.concat_arrays([tags, pa.nulls(len(owners), tags.type)])
    unknown = among(lemmas, NO_LEMMA)
    cardinal = cardinal | among(lemmas, [_NUMBER])
    return ngramlab.Lemmas(forms, pc.if_else(unknown, None, lemmas), cardinal, repeats, tags)


@dataclass(frozen=True)
class TokenTypes:
    """The distinct combinations of form and annotation in a block, one in each row."""

    forms: pa.Array
    lemmas: pa.Array | None = None
    #: The tags of Universal Dependencies.
    tags: pa.Array | None = None
    cardinal: Bools | None = None

    def annotations(self, tokens: Ints) -> ngramlab.Lemmas | None:
        """Return the lemmas and tags of tokens that are indices into these rows."""
        if self.lemmas is None and self.tags is None:
            return None
        repeats = np.bincount(tokens, minlength=len(self.forms))
        used = np.flatnonzero(repeats)
        if self.lemmas is None:
            lemmas = as_strings(pa.repeat("", len(used)))
        else:
            lemmas = taken(self.lemmas, used)
        rows = lemmas_of(
            taken(self.forms, used),
            lemmas,
            np.zeros(len(used), np.bool_) if self.cardinal is None else self.cardinal[used],
            repeats[used],
            None if self.tags is None else self.tags.take(used),
        )
        if len(used) < len(repeats):
            tokens = (np.cumsum(repeats > 0) - 1)[tokens]
        return replace(rows, of_tokens=tokens)

    def batch(self, tokens: Ints, ends: Ints) -> ngramlab.Tokens:
        """Make a batch of tokens that are indices into these rows."""
        forms = pa.DictionaryArray.from_arrays(tokens, self.forms)
        return ngramlab.Tokens(forms, ends, self.annotations(tokens))
