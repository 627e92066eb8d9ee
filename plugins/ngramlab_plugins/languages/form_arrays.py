"""Tools for rules that work on a whole array of forms at once, and find some strings for each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ngramlab.lazy import Bools, Ints, np, pa, pc
from ngramlab.native.strings import as_strings, buffers, substrings


@dataclass(frozen=True)
class Found:
    """Any number of strings for each form: ``strings[i]`` is for the form in row ``rows[i]``.

    The rows ascend.
    """

    rows: Ints
    strings: pa.Array

    @classmethod
    def of_lists(cls, lists: pa.Array) -> Found:
        return cls(np.asarray(pc.list_parent_indices(lists), np.int64), lists.flatten())

    @classmethod
    def together(cls, parts: Sequence[Found]) -> Found:
        rows = np.concatenate([np.zeros(0, np.int64), *(part.rows for part in parts)])
        strings = pa.concat_arrays([as_strings([]), *(part.strings for part in parts)])
        order = np.argsort(rows, kind="stable")
        return cls(rows[order], strings.take(order))

    def as_lists(self, forms: int) -> pa.Array:
        """Return a list of strings for each of so many forms."""
        offsets = np.searchsorted(self.rows, np.arange(forms + 1))
        return pa.LargeListArray.from_arrays(offsets, self.strings)

    def has_any(self, forms: int) -> Bools:
        """Tell for each of so many forms whether anything was found."""
        return np.bincount(self.rows, minlength=forms) > 0

    def where(self, kept: Bools) -> Found:
        return Found(self.rows[kept], self.strings.filter(kept))

    def without_repeats(self) -> Found:
        """Keep only the first of equal strings for one form."""
        is_repeat = np.zeros(len(self.rows), np.bool_)
        for distance in range(1, np.bincount(self.rows).max(initial=0)):
            is_equal = pc.equal(self.strings[distance:], self.strings[:-distance])
            is_same_form = self.rows[distance:] == self.rows[:-distance]
            is_repeat[distance:] |= np.asarray(is_equal, np.bool_) & is_same_form
        return self.where(~is_repeat)

    def for_rows(self, rows: Ints) -> Found:
        """Turn what was found for ``forms.take(rows)`` into what was found for ``forms``."""
        return Found(rows[self.rows], self.strings)

    def after(self, starts: pa.Array) -> Found:
        """Put a string in front of all that was found for its row."""
        nothing = pa.scalar("", pa.large_string())
        joined = pc.binary_join_element_wise(starts.take(self.rows), self.strings, nothing)
        return Found(self.rows, joined)


#: A function that finds strings for some of the forms that it is given.
Rule = Callable[["pa.Array"], Found]


def letters(forms: pa.Array) -> Ints:
    return np.asarray(pc.utf8_length(forms))


def applied(rule: Rule, forms: pa.Array, chosen: Bools) -> Found:
    """Apply a rule to the chosen forms only."""
    rows = np.flatnonzero(chosen)
    return rule(forms.take(rows)).for_rows(rows) if len(rows) else Found.together([])


def first_found(forms: pa.Array, *rules: Rule) -> Found:
    """Give each form what the first rule finds that finds anything for it."""
    is_left, parts = np.ones(len(forms), np.bool_), []
    for rule in rules:
        parts.append(applied(rule, forms, is_left))
        is_left[parts[-1].rows] = False
    return Found.together(parts)


@dataclass(frozen=True)
class Cuts:
    """Ways to cut forms in two, a head and a tail. Cut i is of the form in row ``rows[i]``."""

    forms: pa.Array
    rows: Ints
    #: The tail's first byte within the buffer of ``forms``.
    places: Ints

    @classmethod
    def of(cls, forms: pa.Array, shortest_head: int, shortest_tail: int) -> Cuts:
        """Cut each form at every place that leaves so many letters, from left to right."""
        offsets, data = buffers(forms)
        continues_letter = data[offsets[0] : offsets[-1]] & 0xC0 == 0x80
        letter_starts = np.flatnonzero(~continues_letter) + offsets[0]
        lengths = letters(forms)
        cuts = np.maximum(lengths - shortest_head - shortest_tail + 1, 0)
        rows = np.repeat(np.arange(len(forms)), cuts)
        # Adding a cut's number gives the number of its tail's first letter.
        shifts = (np.cumsum(lengths) - lengths + shortest_head) - (np.cumsum(cuts) - cuts)
        return cls(forms, rows, letter_starts[shifts[rows] + np.arange(len(rows))])

    @property
    def heads(self) -> pa.Array:
        return substrings(self.forms, buffers(self.forms)[0][self.rows], self.places)

    @property
    def tails(self) -> pa.Array:
        return substrings(self.forms, self.places, buffers(self.forms)[0][1:][self.rows])

    def where(self, kept: Bools) -> Cuts:
        return replace(self, rows=self.rows[kept], places=self.places[kept])

    def leftmost(self, found: Found) -> Found:
        """Given what was found for each cut, give each form that of its first cut with any."""
        forms = self.rows[found.rows]
        is_first = found.rows == found.rows[np.searchsorted(forms, forms)]
        return found.where(is_first).for_rows(self.rows)

    def rightmost(self, found: Found) -> Found:
        """Do as ``leftmost`` does, but with each form's last cut."""
        forms = self.rows[found.rows]
        is_last = found.rows == found.rows[np.searchsorted(forms, forms, "right") - 1]
        return found.where(is_last).for_rows(self.rows)
