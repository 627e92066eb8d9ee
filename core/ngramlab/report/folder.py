"""Writing a run's page and figures. The caller provides a folder that it can move into place."""

from pathlib import Path

from matplotlib.figure import Figure

from ngramlab.report.canvas import render
from ngramlab.report.figures import draw_plates
from ngramlab.report.findings import Findings
from ngramlab.report.page import report_html


def save_figure(figure: Figure, stem: Path) -> list[Path]:
    """Write the figure as SVG, PDF and PNG, and return the files in that order."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    paths = [stem.with_name(f"{stem.name}.{suffix}") for suffix in ("svg", "pdf", "png")]
    for path in paths:
        path.write_bytes(render(figure, path.suffix[1:]))
    return paths


def write_report(findings: Findings, folder: Path) -> list[Path]:
    """Write `report.html` and `figures/`, and return the files, the page first."""
    written, drawings = [], []
    for plate in draw_plates(findings):
        files = save_figure(plate.figure, folder / "figures" / plate.name)
        drawings.append((plate, files[0].read_bytes()))
        written += files
    folder.mkdir(parents=True, exist_ok=True)
    page = folder / "report.html"
    page.write_bytes(report_html(findings, drawings).encode())
    return [page, *written]
