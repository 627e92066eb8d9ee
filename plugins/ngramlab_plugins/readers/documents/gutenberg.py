"""Project Gutenberg's files, in which a header and a licence surround the book."""

from __future__ import annotations

import re
from collections.abc import Iterator

import ngramlab
from ngramlab import Block, read_blocks

#: The most that a header, or a licence and the next book's header, may take. Licences have 20 KB.
MAX_BOILERPLATE_BYTES = 1 << 16

# A long title makes the START line run on into the next, up to its closing asterisks.
_START = re.compile(
    rb"^ *\*{3} ?START OF (?:THE |THIS )?(?:COPYRIGHTED )?PROJECT GUTENBERG"
    rb"(?:[^*\n]*(?:\n[^*\n]+){1,3}\*{3})?.*\n"
    rb"|^\*END\*? ?THE SMALL PRINT!.*\n",  # The last line of the header, until about 2002.
    re.MULTILINE | re.IGNORECASE,
)
_END = re.compile(
    rb"^ *\*{3} ?END OF (?:THE |THIS )?(?:COPYRIGHTED )?PROJECT GUTENBERG"
    # Until about 2020 a plain line came before that one, and in the oldest files there is no other.
    rb"|^ *END OF (?:THE |THIS )?PROJECT GUTENBERG(?:'S|\xe2\x80\x99S| E-?(?:BOOK|TEXT))",
    re.MULTILINE | re.IGNORECASE,
)
# Blocks end with a sentence at a line's end, so that none ends in a START line or a broken word.
_SENTENCE_END = re.compile(rb"(?:[.!?]\s{0,8}|\n\r?)\n(?=\S)")


def is_gutenberg(beginning: bytes) -> bool:
    """Tell whether a file that begins like this has Project Gutenberg's START line."""
    head = beginning[:MAX_BOILERPLATE_BYTES]
    return b"*" in head and (b"***" in head or b"*END" in head) and bool(_START.search(head))


def read_books(
    source: ngramlab.Source, encoding: str | None, unstripped: ngramlab.Setting
) -> Iterator[bytes]:
    """Yield a file's text in blocks, with every line outside START and END made empty.

    The file may hold several books, one after another. ``unstripped`` is the reader that takes
    all of the file, which an error offers.
    """
    in_book, left_out = False, 0
    for block in read_blocks(ngramlab.Piece(source), encoding, after=_SENTENCE_END):
        parts, position = [], 0
        while position < len(block.data):
            found = (_END if in_book else _START).search(block.data, position)
            if in_book:
                stop, left_out = found.start() if found else len(block.data), 0
                parts.append(block.data[position:stop])
            else:
                stop = found.end() if found else len(block.data)
                left_out += stop - position
                if left_out > MAX_BOILERPLATE_BYTES:
                    raise _more_than_a_licence(block, position, unstripped)
                # The empty lines keep each later line's number.
                parts.append(b"\n" * block.data.count(b"\n", position, stop))
            position = stop
            if found:
                in_book = not in_book
        yield b"".join(parts)


def _more_than_a_licence(
    block: Block, offset: int, unstripped: ngramlab.Setting
) -> ngramlab.InputError:
    return block.error(
        "much more than a licence follows the END line of this Project Gutenberg book",
        offset=offset,
        fix=ngramlab.Advice(
            "put the other text into a file of its own, or read the whole file, licence and all, "
            "with {}.",
            unstripped,
        ),
    )
