"""Measures the figures of docs/performance.md and of sweep.md, and writes them into those pages.

    python tests/benchmarks/performance.py [PART...]

A PART is a key of ``PARTS``; by default all are measured. The others keep the figures they have.
"""

import re
import sys
from functools import partial
from pathlib import Path

import bootstrap
import main_job
import models
import neural
import paper
import scaling
import studies
import sweep
import toolkit
from tables import COMPARISON, markdown

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
SWEEP_PAGE = Path(__file__).with_name("sweep.md")


def comparisons(*measures):
    return markdown(COMPARISON, [row for measure in measures for row in measure()])


#: For each part, its page and a function that measures it and returns Markdown.
PARTS = {
    "words": (PAGE, partial(comparisons, main_job.measure)),
    "studies": (PAGE, partial(comparisons, studies.measure, bootstrap.measure)),
    "training": (PAGE, partial(comparisons, toolkit.measure)),
    "scoring": (PAGE, partial(comparisons, models.measure)),
    "neural": (PAGE, partial(comparisons, neural.measure)),
    "scaling": (PAGE, partial(comparisons, scaling.measure)),
    "paper": (PAGE, paper.section),
    **{f"sweep-{name}": (SWEEP_PAGE, partial(sweep.section, name)) for name in sweep.GROUPS},
}


def replace_part(page, part, text):
    """Put text between a part's two markers in a page."""
    before, after = re.split(f"(?s)<!-- {part} -->.*?<!-- end -->", page.read_text("utf-8"))
    page.write_text(f"{before}<!-- {part} -->\n\n{text}\n\n<!-- end -->{after}", "utf-8")


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"There is no part {min(unknown)}. The parts are: {', '.join(PARTS)}.")
    for part in sys.argv[1:] or PARTS:
        page, measure = PARTS[part]
        print(text := measure(), flush=True)
        replace_part(page, part, text)
