"""Renders report.html, and the summary that a result shows in a notebook."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import jinja2

from ngramlab.prose import printable
from ngramlab.report import exports
from ngramlab.report.contents import Contents, data_sentence
from ngramlab.report.look_up import packed_lists
from ngramlab.report.methods import methods_paragraphs
from ngramlab.report.tables import summary_tables
from ngramlab.results.schema import RunResult


class Drawing(NamedTuple):
    """A chart that has been drawn."""

    svg: bytes
    pdf: bytes
    inches: float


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
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.filters["latex"] = lambda table: exports.latex(table).encode()
    environment.filters["rtf"] = lambda table: exports.rtf(table).encode()
    return environment


def report_html(run: RunResult, contents: Contents, drawings: Mapping[str, Drawing]) -> str:
    """Return the whole page, given the drawings of its charts by name."""
    return (
        _templates()
        .get_template("report.html")
        .render(
            run=run,
            data=data_sentence(run),
            contents=contents,
            word_lists=packed_lists(run),
            drawings=drawings,
            numbers={name: number for number, name in enumerate(drawings, 1)},
            methods=methods_paragraphs(run),
        )
    )


def notebook_html(run: RunResult) -> str:
    """Return the answers and their tables as a fragment that takes on the notebook's own style."""
    tables = [table for own in run.analyses for table in summary_tables(own.findings)]
    return _templates().get_template("notebook.html").render(run=run, tables=tables)
