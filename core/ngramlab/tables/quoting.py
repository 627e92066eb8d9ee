"""Whether the quotation marks in a text table enclose cells or are words themselves."""

from __future__ import annotations

import re

from ngramlab.errors import InputError
from ngramlab.lazy import pc
from ngramlab.strings import as_strings

_QUOTED = r'"(?:[^"]|"")*"'


def _consists_of(text: str, cell: str, separator: str) -> bool:
    # Arrow's regular expressions take linear time, whatever the file holds.
    pattern = rf"^(?:{cell})(?:[{re.escape(separator)}\r\n](?:{cell}))*$"
    return bool(pc.match_substring_regex(as_strings([text]), pattern)[0].as_py())


def _any_cell(separator: str) -> str:
    return rf' *{_QUOTED} *| *(?:[^ "{re.escape(separator)}\r\n][^{re.escape(separator)}\r\n]*)?'


def double_escaped_quotes(text: str, separator: str) -> str:
    r"""Turn the ``\"`` of R's write.table into the ``""`` of all other programs."""
    if '\\"' not in text or _consists_of(text, _any_cell(separator), separator):
        return text
    return re.sub(rf'\\"(?![{re.escape(separator)}\r\n])', '""', text)


def tabs_are_quoted(text: str, *, is_csv: bool = False) -> bool:
    r"""Tell whether a program put the quotation marks into a table with tabs, or of one column.

    R quotes all text, and Excel and pandas only the cells that need it. Otherwise they are words.

    >>> tabs_are_quoted('"word"\t"n"\n"a"\t1\n'), tabs_are_quoted('word\tn\n"a"\t1\n')
    (True, False)
    """
    if '"' not in text:
        return False
    text = double_escaped_quotes(text, "\t")
    # No such cell holds a tab or opens with a line break: two rows for the word " would be one.
    start, rest = r'(?:[^"\t\r\n]|"")', r'(?:[^"\t]|"")*'
    # Excel, which ends lines with CR, also quotes commas. In English text "Yes," is a token.
    special = '""|[,;]' if is_csv or "\r" in text else '""'
    needed = rf'"{start}*(?:{special}){rest}"'
    # A cell of several lines; or, in a single column, the empty cell as pandas writes it.
    other = rf'"{start}+\r?\n{rest}"' if "\t" in text else '""'
    if _consists_of(text, rf'{needed}|{other}|[^"\t\r\n]*', "\t"):
        return True
    title = re.match(r'(?:[^"\t\r\n ]* [^"\t\r\n]*\t*\r?\n|\t*\r?\n){0,20}', text)
    bare = r"[-+0-9.,:eE ]*|NA|NaN|-?Inf|TRUE|FALSE"
    return _consists_of(
        text[title.end() if title else 0 :], rf' *"(?:{start}{rest})?" *|{bare}', "\t"
    )


def check_quotes(text: str, separator: str, file: object) -> None:
    """Refuse a quoted cell that is not closed, since it would swallow the rows after it."""
    if '"' not in text or _consists_of(text, _any_cell(separator), separator):
        return
    ends = rf"{re.escape(separator)}\r\n"
    good = re.compile(rf'(?:(?: *+"(?:[^"]++|"")*+" *|(?! *")[^{ends}]*+)[{ends}])*+').match(text)
    line = text.count("\n", 0, good.end() if good else 0) + 1
    raise InputError(
        "a cell opens with a quotation mark, but does not close with one",
        file=file,
        line=line,
        excerpt=text.split("\n", line)[line - 1].rstrip("\r"),
        fix='write a mark inside quotes twice (""""), or set `quoting: false` if marks are words.',
    )
