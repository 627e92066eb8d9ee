"""`run.json`: what it takes to repeat a run, and to tell whether two runs had the same input."""

import platform
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import distributions, version
from math import isnan
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ngramlab import __version__
from ngramlab.experiment.folder import checksum
from ngramlab.experiment.plan import Plan
from ngramlab.registry import installed
from ngramlab.report.findings import Findings

_LIBRARIES = ("numba", "numpy", "pyarrow", "regex", "scipy", "simplemma")


def run_record(plan: Plan, findings: Findings, timings: Mapping[str, float]) -> dict[str, Any]:
    plugins = [d for d in distributions() if d.entry_points.select(group="ngramlab")]
    spec = plan.spec
    # The origin of a one-file plugin is its path.
    origins = [Path(installed().origin(component)) for component in installed().components()]
    corpus = [value for key, value in spec.corpus if key != "paths"]
    files = dict.fromkeys(_paths([corpus, spec.models, spec.lexicons, spec.analyses, origins]))
    return {
        "ngramlab": __version__,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {
            "python": platform.python_version(),
            **{name: version(name) for name in _LIBRARIES},
            **{plugin.name: plugin.version for plugin in plugins},
        },
        "spec": findings.spec,
        "inputs": {
            "corpus": plan.inputs.fingerprints(),
            "sha256": {str(file): checksum(file) for file in files if file.is_file()},
        },
        "sizes": [asdict(size) for size in findings.sizes],
        "samples": [*map(_without_nan, sample_rows(findings))],
        "agreements": [_without_nan(asdict(pair)) for pair in findings.agreements],
        "warnings": [caveat.text for caveat in findings.warnings],
        "wrong_settings": [caveat.text for caveat in findings.warnings if caveat.wrong_setting],
        "seconds": {stage: round(seconds, 3) for stage, seconds in timings.items()},
    }


def sample_rows(findings: Findings) -> list[dict[str, Any]]:
    """Return a row for each largest top, with its optimality scores."""
    keys = ("analysis", "outcome", "size", "model", "words", "without_outcome", "zero_bit_share")
    return [{key: getattr(s, key) for key in keys} | {**s.scores} for s in findings.samples]


def _without_nan(row: dict[str, Any]) -> dict[str, Any]:
    """JSON has no NaN, and R's parser refuses it."""
    return {k: None if isinstance(v, float) and isnan(v) else v for k, v in row.items()}


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, BaseModel | Mapping):
        yield from _paths([*dict(value).values()])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _paths(item)
