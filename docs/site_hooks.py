"""MkDocs hooks that let the built manual work from disk, with no network."""

import html
import json
import re
import shutil
from pathlib import Path

from latex2mathml.converter import convert
from mkdocs.exceptions import PluginError

# What pymdownx.arithmatex makes of $...$ (a span) and of $$...$$ (a div).
FORMULA = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)
# Code that is short enough to stay on one line. Browsers would break a flag after its hyphens.
SHORT_CODE = re.compile(r"<code>(?=[^<\n]{1,24}</code>)")


def typeset(latex, display):
    """Convert a formula to MathML, which browsers show without a script."""
    mathml = convert(latex, display=display)
    # The converter passes on a command that it does not know, as if it were a variable.
    if unknown := re.search(r"\\[a-zA-Z]+", mathml):
        raise PluginError(f"cannot typeset {unknown[0]} in the formula {latex}")
    # A prime is raised already, and as a superscript it would stand too high.
    mathml = re.sub(r"<msup>(<mi>\w</mi><m[io]>&#x02032;</m[io]>)</msup>", r"\1", mathml)
    # Browsers space a slash like a plus sign, and TeX does not.
    return mathml.replace("<mo>&#x0002F;</mo>", '<mo lspace="0" rspace="0">/</mo>')


def on_page_content(content, **_):
    """Typeset the formulas of a page, and mark its short pieces of code for site.css."""

    def replace(match):
        element, latex = match.groups()
        return typeset(html.unescape(latex), "block" if element == "div" else "inline")

    return SHORT_CODE.sub('<code class="short">', FORMULA.sub(replace, content))


def on_post_build(config):
    """Make the search work from disk, where a page may neither start a worker nor fetch a file.

    MkDocs' search script does both. It is replaced by one that loads the index as a script.
    """
    folder = Path(config.site_dir, "search")
    sections = json.loads((folder / "search_index.json").read_text(encoding="utf-8"))["docs"]
    (folder / "sections.js").write_text(f"const sections = {json.dumps(sections)};", "utf-8")
    shutil.copyfile(Path(__file__).with_name("site_search.js"), folder / "main.js")
