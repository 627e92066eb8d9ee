"""The base of readers that select documents by their metadata, with the setting `where`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Self

from pydantic import Field, PrivateAttr, field_validator

import ngramlab
from ngramlab import did_you_mean, invalid, prose
from ngramlab.lazy import Bools, np, pa
from ngramlab.native.strings import as_strings
from ngramlab_plugins.readers.documents.base import FileReader
from ngramlab_plugins.readers.documents.conditions import (
    Condition,
    Range,
    describe_condition,
    distinct_values,
    field_text,
    meets,
)

#: Makes the error about a document from its place (a row, line or offset), a cause and a fix.
Blame = Callable[[int, str, str], ngramlab.InputError]

_DOCUMENTS_SAMPLED = 1000


def blame_in(block: ngramlab.Block) -> Blame:
    """Return a ``Blame`` for documents whose places are offsets in a block."""
    return lambda offset, cause, fix: block.error(cause, offset=offset, fix=fix)


class SelectingReader(FileReader):
    """The base of readers of documents. It applies `where`, and hands metadata to the core."""

    where: dict[str, Condition] = Field(
        default_factory=dict,
        description="Keeps the documents whose metadata meet every condition: a value, a list of "
        "values or a range, as in `{genre: [novel, drama], year: {min: 1800, max: 1900}}`.",
    )
    #: The fields that the core wants with each batch.
    _asked: tuple[str, ...] = PrivateAttr(default=())

    @field_validator("where", mode="before")
    @classmethod
    def _check_conditions(cls, where: Any) -> Any:
        # A fault inside the union would be reported once for each of its members.
        if not isinstance(where, Mapping):
            return where
        for name, given in where.items():
            if given is None or given in ([], ()):
                raise invalid(f"`{name}` has no condition", "give a value, a list or a range.")
        return {
            n: Range.model_validate(c) if isinstance(c, Mapping) else c for n, c in where.items()
        }

    def fields_of_documents(self, source: ngramlab.Source) -> Iterator[Iterable[str]] | None:
        """Yield the names of each document's fields; ``None`` if the format has no fields."""
        return None

    def describe_format(self) -> str:
        """Complete the sentence "We read ...". ``describe`` adds the conditions of `where`."""
        return f"the files with the reader {prose.quoted(self.name)}"

    def describe(self) -> str:
        if not self.where:
            return self.describe_format()
        conditions = prose.listed(describe_condition(*pair) for pair in self.where.items())
        return f"{self.describe_format()}, and kept only the documents {conditions}"

    def settle(self, sources: list[ngramlab.Source]) -> Self:
        self.require_fields(self.conditions, sources)
        return self

    def with_fields(self, names: Sequence[str], sources: list[ngramlab.Source]) -> Self:
        reader = self.model_copy()
        reader._asked = tuple(dict.fromkeys(names))
        reader.require_fields(names, sources)
        return reader

    @property
    def asked_fields(self) -> tuple[str, ...]:
        return self._asked

    @property
    def conditions(self) -> tuple[str, ...]:
        return tuple(self.where)

    @property
    def needed_fields(self) -> tuple[str, ...]:
        """The fields that have to be read: those of `where`, and those that the core asked for."""
        return tuple(dict.fromkeys([*self.where, *self._asked]))

    def without_conditions(self, names: Collection[str]) -> Self:
        where = {name: condition for name, condition in self.where.items() if name not in names}
        return self.model_copy(update={"where": where})

    def field_table(self, documents: Sequence[Mapping[str, object]]) -> pa.Table | None:
        """Make a batch's ``fields`` from the metadata of its documents."""
        columns = {n: as_strings([field_text(d.get(n)) for d in documents]) for n in self._asked}
        return pa.table(columns) if columns else None

    def keeps(self, metadata: Mapping[str, object], place: int, blame: Blame) -> bool:
        """Tell whether one document is chosen. One that lacks a field is not."""
        # Every condition is tested, so that a value that cannot be compared is always reported.
        are_met = [self._meets(name, metadata.get(name), place, blame) for name in self.where]
        return all(are_met)

    def meets(self, name: str, values: pa.Array, blame: Blame) -> Bools:
        """Tell which rows meet the condition on a field, testing each distinct value once."""
        distinct, rows = distinct_values(values)
        first_rows = np.unique(rows, return_index=True)[1].tolist()
        are_met = [
            self._meets(name, value, row, blame)
            for value, row in zip(distinct, first_rows, strict=True)
        ]
        met: Bools = np.array(are_met, bool)[rows]
        return met

    def _meets(self, name: str, value: object, place: int, blame: Blame) -> bool:
        """Tell whether one document's value meets the condition on this field."""
        try:
            return meets(value, self.where[name])
        except (ValueError, OverflowError) as error:
            cause = f"`{name}` is `{str(value)[:60]}` here, which cannot be compared: {error}"
            raise blame(place, cause, "correct it, or list the values wanted.") from None

    def require_fields(self, names: Sequence[str], sources: list[ngramlab.Source]) -> None:
        """Refuse a field that none of the files' first documents has."""
        if not (names and sources):
            return
        seen: set[str] = set()
        for source in sources:
            if (documents := self.fields_of_documents(source)) is None:
                break
            for fields in islice(documents, _DOCUMENTS_SAMPLED):
                seen.update(fields)
                if seen.issuperset(names):
                    return
        unknown = next(name for name in names if name not in seen)
        cause = f"the documents do not have the field `{unknown}`"
        if unknown in self.where:
            cause = f"`where` asks for `{unknown}`, which the documents do not have"
        fix = "they have no fields at all; in a spec, give them some with a `metadata` table."
        raise ngramlab.InputError(
            cause, file=sources[0], fix=did_you_mean(unknown, seen) if seen else fix
        )
