"""MkDocs hooks that let the built manual work from disk, with no network."""

import html
import re

from latex2mathml.converter import convert
from mkdocs.exceptions import PluginError

# What pymdownx.arithmatex makes of $...$ (a span) and of $$...$$ (a div).
FORMULA = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)


def typeset(latex, display):
    """Convert a formula to MathML, which browsers show without a script."""
    mathml = convert(latex, display=display)
    # The converter passes on a command that it does not know, as if it were a variable.
    if unknown := re.search(r"\\[a-zA-Z]+", mathml):
        raise PluginError(f"cannot typeset {unknown[0]} in the formula {latex}")
    return mathml


def on_page_content(content, **_):
    """Typeset the formulas of a page."""

    def replace(match):
        element, latex = match.groups()
        return typeset(html.unescape(latex), "block" if element == "div" else "inline")

    return FORMULA.sub(replace, content)
