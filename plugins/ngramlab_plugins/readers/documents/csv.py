"""Tables of text with a header row."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, ClassVar

from pydantic import Field, field_validator

import ngramlab
from ngramlab import MAX_RECORD_BYTES, invalid, read_blocks, too_long
from ngramlab.lazy import Bools, Ints, np
from ngramlab.strings import buffers
from ngramlab.tables import Separator
from ngramlab_plugins.readers.documents.base import EncodedReader
from ngramlab_plugins.readers.documents.where import Blame, RecordReader, plain

if TYPE_CHECKING:
    from ngramlab_plugins.readers.documents.csv_cells import Rows
    from ngramlab_plugins.readers.documents.csv_layout import Layout

_HEAD_BYTES = 1 << 20
_QUOTING_FIX = "double the quotes within a quoted cell, or set `quoting: false` if they are text."


class Csv(RecordReader, EncodedReader):
    """A table with commas, semicolons or tabs, in which each row below the header is a document."""

    name: ClassVar[str] = "csv"
    aliases: ClassVar[tuple[str, ...]] = ("tsv",)
    suffixes: ClassVar[tuple[str, ...]] = (".csv", ".tsv")

    separator: Separator | None = Field(
        default=None,
        description="Between cells: one sign, or `tab`. Default: a comma, semicolon or tab.",
    )
    quoting: bool | None = Field(
        default=None,
        description="Whether quotation marks enclose cells. Default: yes, but with tabs only if "
        "the first megabyte uses them so.",
    )

    @field_validator("separator")
    @classmethod
    def _is_no_space(cls, separator: str | None) -> str | None:
        if separator == " ":
            raise invalid("spaces cannot separate cells of running text", "save it with tabs.")
        return separator

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Texts]:
        source = piece.source
        blocks = (block.data for block in read_blocks(piece, self.encoding, _HEAD_BYTES))
        if not (head := next(blocks, b"")):
            return
        layout = self._layout(head, source)
        line = head.count(b"\n", 0, layout.body) + 1
        data = b""

        def blame(offset: int, cause: str, fix: str) -> ngramlab.InputError:
            at = line + data.count(b"\n", 0, offset)
            return ngramlab.InputError(cause, file=source, line=at, fix=fix)

        waiting: list[bytes] = []
        for block in chain([head[layout.body :]], blocks, [b""]):
            if len(data) + sum(map(len, waiting)) > MAX_RECORD_BYTES:
                raise too_long("row", source, line)
            waiting.append(block)
            # An unfinished row is cut again only once it has doubled, or at the end.
            if block and sum(map(len, waiting)) < len(data):
                continue
            data, waiting = b"".join([data, *waiting]), []
            rows = layout.cut(data)
            yield self._texts(rows, layout, blame)
            if rows.fault >= 0:
                raise blame(rows.fault, "a cell goes on after its closing quote", _QUOTING_FIX)
            done = int(rows.offsets[-1])
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8, done) == ord("\n")))
            data = data[done:]
        if data:
            raise blame(0, "a quote in this row is never closed", _QUOTING_FIX)

    def _layout(self, head: bytes, source: ngramlab.Source) -> Layout:
        from ngramlab_plugins.readers.documents.csv_layout import layout_of

        layout = layout_of(head, self.field, self.separator, self.quoting)
        for name in (self.field, *self.where):
            if (count := [*map(plain, layout.names)].count(plain(name))) != 1:
                cause, fix = self.no_such_column(name, [n[:30] for n in layout.names[:30] if n])
                if count:
                    cause, fix = f"{count} columns are named `{name}`", "rename all but one."
                elif len(layout.names) == 1:
                    fix += " If the table has several columns, set `separator`."
                line = head.count(b"\n", 0, layout.body) or None
                raise ngramlab.InputError(cause, file=source, line=line, fix=fix)
        return layout

    def _texts(self, rows: Rows, layout: Layout, blame: Blame) -> ngramlab.Texts:
        bounds, width = buffers(rows.cells)[0], len(layout.names)
        starts, stops = rows.firsts[:-1], rows.firsts[1:]
        filled = bounds[stops] > bounds[starts]
        if layout.is_fenced:
            for row in np.flatnonzero(stops - starts == 1):
                filled[row] &= rows.cells[starts[row]].as_py().strip() != "```"
        starts, stops, offsets = starts[filled], stops[filled], rows.offsets[:-1][filled]
        # Spreadsheets pad rows, and the header too, with empty cells.
        needed = max(i for i, name in enumerate(layout.names) if name) + 1
        wrong = (stops - starts < needed) | (
            bounds[stops] > bounds[np.minimum(starts + width, stops)]
        )
        for row in np.flatnonzero(wrong)[:1]:
            count = stops[row] - starts[row]
            cause = f"this row has {count} cell{'s' * int(count != 1)}, but the header has {width}"
            fix = "put quotes around text that holds the separator or a line break."
            raise blame(offsets[row], cause, fix)

        is_data = ~_repeats_header(rows, starts, layout.names[:needed])
        starts, offsets = starts[is_data], offsets[is_data]

        places = [*map(plain, layout.names)]
        columns = {
            name: rows.cells.take(starts + places.index(plain(name)))
            for name in (self.field, *self.where)
        }
        return self.chosen(
            columns[self.field],
            {name: columns[name] for name in self.where},
            lambda row, cause, fix: blame(offsets[row], cause, fix),
        )


def _repeats_header(rows: Rows, starts: Ints, names: tuple[str, ...]) -> Bools:
    """Mark the copies of the header that joining tables leaves among the rows."""
    lengths = np.diff(buffers(rows.cells)[0])
    repeats = np.full(len(starts), len(names) > 1)
    for column, name in enumerate(names):
        repeats &= lengths[starts + column] == len(name.encode())
    for row in np.flatnonzero(repeats):
        repeats[row] = rows.cells.slice(starts[row], len(names)).to_pylist() == [*names]
    return repeats
