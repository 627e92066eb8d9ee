"""report.html, and the summary that a result shows in a notebook."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import jinja2

from ngramlab.report import tabulate
from ngramlab.report.findings import Findings
from ngramlab.report.methods import methods_paragraph
from ngramlab.report.reading import Reading, read
from ngramlab.report.rows import grouped
from ngramlab.report.wording import level_name, printable

if TYPE_CHECKING:
    from ngramlab.report.figures import Plate


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ngramlab.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["printable"] = printable
    return environment


def report_html(findings: Findings, drawings: Sequence[tuple[Plate, bytes]]) -> str:
    """Return the whole page, given its figures with their SVG files."""
    reading = read(findings)
    figures = [
        {"kind": plate.kind, "name": plate.name, "caption": plate.caption, "number": number}
        | {"inches": plate.figure.get_figwidth(), "svg": base64.b64encode(svg).decode()}
        for number, (plate, svg) in enumerate(drawings, 1)
    ]
    choices = [tabulate.choices(c.answer.subject, c.grid) for c in reading.conclusions]
    filters = [(one in reading.selections, tabulate.filters(one)) for one in findings.selections]
    samples = grouped(findings.samples, lambda sample: sample.analysis)
    return (
        _templates()
        .get_template("report.html")
        .render(
            findings=findings,
            reading=reading,
            level=level_name(reading.rows[0].level) if reading.rows else "",
            figures=figures,
            correlations=_correlation_tables(reading),
            choices=[table for table in choices if table.rows],
            corpus=tabulate.corpus(findings.sizes) if findings.sizes else None,
            filters=[table for main, table in filters if main],
            other_filters=[table for main, table in filters if not main],
            samples=[tabulate.samples(analysis, own) for analysis, own in samples.items()],
            agreements=list(tabulate.agreements(findings)),
            words=list(tabulate.words(findings)),
            methods=methods_paragraph(findings, reading.rows) if reading.rows else "",
        )
    )


def notebook_html(findings: Findings) -> str:
    """Return the answer and its tables as a fragment that takes on the notebook's own style."""
    reading = read(findings)
    template = _templates().get_template("notebook.html")
    return template.render(findings=findings, reading=reading, tables=_correlation_tables(reading))


def _correlation_tables(reading: Reading) -> list[tabulate.Table]:
    answers = [conclusion.answer for conclusion in reading.conclusions]
    return [tabulate.correlations(one.subject, one.rows + one.controls) for one in answers]
