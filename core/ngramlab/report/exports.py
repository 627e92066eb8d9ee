"""Writes a table for an article: as LaTeX, and as RTF, which Word opens as a table of its own."""

import re
from collections.abc import Sequence

from ngramlab.plugin.findings import Badge, TextTable
from ngramlab.prose import printable

#: What LaTeX would read as a command, and the symbols of statistics that pdfLaTeX lacks.
_LATEX = str.maketrans(
    {
        **{char: f"\\{char}" for char in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        # At the start of a row, a bracket or a star would belong to the line break before it.
        **{char: f"{{{char}}}" for char in "[]*"},
        **{char: f"${char}$" for char in "<>|"},
        "−": "$-$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "ρ": r"$\rho$",
        "τ": r"$\tau$",
        "β": r"$\beta$",
        "η": r"$\eta$",
        "Δ": r"$\Delta$",
        "Ψ": r"$\Psi$",
        "Ω": r"$\Omega$",
    }
)
#: Two or more Greek letters in a row are taken for a word, and not for mathematical symbols.
_GREEK_WORD = re.compile(r"([\u0370-\u03ff\u1f00-\u1fff]{2,})")
#: A float with more rows would run off its page.
MOST_FLOATING_ROWS = 40
#: The text of an A4 page with Word's margins, in twentieths of a point.
_RTF_WIDTH = 9000
_RTF_RULE = r"\brdrs\brdrw10"


def _cells(table: TextTable) -> list[list[str]]:
    """Return the headings and then each row, as plain text."""

    def text(cell: str | Badge | Sequence[str]) -> str:
        if isinstance(cell, Badge):
            return cell.text
        return cell if isinstance(cell, str) else ", ".join(cell)

    headings = [heading.replace("\n", " ") for heading, _ in table.columns]
    return [[printable(text(cell)) for cell in row] for row in (headings, *table.rows)]


def _latex_text(text: str) -> str:
    parts = _GREEK_WORD.split(text)
    parts[::2] = (part.translate(_LATEX) for part in parts[::2])
    return "".join(parts)


def latex(table: TextTable) -> str:
    """Return a `table` that shrinks to the text's width, or a `longtable` if it needs pages."""
    width = len(table.columns)

    def line(row: list[str]) -> str:
        cells = " & ".join(map(_latex_text, row))
        if len(row) < width:
            cells = rf"\multicolumn{{{width}}}{{l}}{{\emph{{{cells}}}}}"
        return rf"{cells} \\"

    headings, *rows = map(line, _cells(table))
    alignment = "".join("r" if style == "number" else "l" for _, style in table.columns)
    caption, note = (_latex_text(printable(text)) for text in (table.caption, table.note))
    head = [r"\toprule", headings, r"\midrule"]
    foot = [rf"\par\smallskip{{\footnotesize {note}}}"] if note else []
    if len(rows) > MOST_FLOATING_ROWS:
        lines = [
            r"% Needs \usepackage{booktabs,longtable}",
            r"\begingroup\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{longtable}}{{{alignment}}}",
            rf"\caption{{{caption}}} \\",
            *head,
            r"\endfirsthead",
            *head,
            r"\endhead",
            *rows,
            r"\bottomrule",
            r"\end{longtable}",
            *foot,
            r"\endgroup",
        ]
    else:
        lines = [
            r"% Needs \usepackage{booktabs,graphicx}",
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{caption}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            *head,
            *rows,
            r"\bottomrule",
            r"\end{tabular}}",
            *foot,
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def _rtf_text(text: str) -> str:
    """Write whatever is not plain ASCII as RTF's signed 16-bit code units."""
    units = memoryview(text.encode("utf-16")).cast("h")[1:]  # without the byte order mark
    return "".join(
        chr(unit) if 32 <= unit < 127 and chr(unit) not in "\\{}" else rf"\u{unit}\'3f"
        for unit in units
    )


def rtf(table: TextTable) -> str:
    """Return a document that holds the table, ruled as journals ask: above, below, and the head."""
    rows = _cells(table)
    whole = [row for row in rows if len(row) == len(table.columns)]
    letters = [3 + min(30, max(map(len, column))) for column in zip(*whole, strict=True)]
    edges = [_RTF_WIDTH * sum(letters[: n + 1]) // sum(letters) for n in range(len(letters))]
    sides = [r"\qr" if style == "number" else r"\ql" for _, style in table.columns]

    def line(number: int, row: list[str]) -> str:
        rules = rf"\clbrdrt{_RTF_RULE}" if number == 0 else ""
        if number in (0, len(rows) - 1):
            rules += rf"\clbrdrb{_RTF_RULE}"
        is_heading = len(row) < len(edges)
        layout = "".join(rf"{rules}\cellx{edge}" for edge in edges[-len(row) :])
        looks = [r"\ql\i"] if is_heading else sides
        cells = "".join(
            rf"\pard\plain\intbl\fs18{look} {_rtf_text(cell)}\cell"
            for look, cell in zip(looks, row, strict=True)
        )
        return rf"\trowd\trgaph70{layout}{cells}\row"

    def paragraph(text: str, look: str) -> str:
        return rf"\pard\plain\sb80\sa80{look} {_rtf_text(printable(text))}\par"

    lines = [
        r"{\rtf1\ansi\deff0{\fonttbl{\f0\froman Times New Roman;}}\margl1440\margr1440",
        paragraph(table.caption, r"\fs20\b"),
        *(line(number, row) for number, row in enumerate(rows)),
        paragraph(table.note, r"\fs16"),
        "}",
    ]
    return "\n".join(lines) + "\n"
