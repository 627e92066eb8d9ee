"""`run.json`: what it takes to repeat a run, and to tell whether two runs had the same input."""

import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import distributions, entry_points
from math import isnan
from pathlib import Path
from typing import Any

from ngramlab.io.checksums import checksum
from ngramlab.results.schema import RunResult


def run_record(
    run: RunResult,
    *,
    corpus_files: Sequence[Mapping[str, Any]],
    other_files: Iterable[Path],
    seconds: Mapping[str, float],
) -> dict[str, Any]:
    """Return the content of run.json."""
    return {
        "ngramlab": run.version,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"python": platform.python_version(), **_versions()},
        "spec": run.spec,
        "inputs": {
            "corpus": corpus_files,
            "sha256": {str(file): checksum(file) for file in other_files if file.is_file()},
        },
        "sizes": [asdict(size) for corpus in run.corpora for size in corpus.sizes],
        "models": [
            {key: getattr(model, key) for key in ("name", "label", "unit", "evidence", "is_added")}
            for model in run.models.values()
        ],
        "answers": [
            {key: getattr(answer, key) for key in ("question", "headline", "sentence", "remarks")}
            for answer in run.answers
        ],
        "samples": [*map(_without_nan, sample_rows(run))],
        "agreements": [
            _without_nan({"analysis": analysis.name, **asdict(pair)})
            for analysis in run.analyses
            for pair in analysis.agreements
        ],
        "warnings": [caveat.text for caveat in run.warnings],
        "wrong_settings": [caveat.text for caveat in run.warnings if caveat.wrong_setting],
        "seconds": {stage: round(time, 3) for stage, time in seconds.items()},
    }


def fingerprint(file: Path, sha256: str | None) -> dict[str, Any]:
    """Describe a file of a corpus."""
    state = file.stat()
    modified = datetime.fromtimestamp(state.st_mtime, UTC).isoformat()
    return {"path": str(file), "bytes": state.st_size, "modified": modified, "sha256": sha256}


def _versions() -> dict[str, str]:
    """Return the versions of the installed plugins, and of the libraries that they require."""
    plugins = [point.dist for point in entry_points(group="ngramlab") if point.dist]
    required = {_distribution_name(name) for plugin in plugins for name in plugin.requires or ()}
    # They are found by name, as reading the metadata of all that is installed is slow.
    libraries = [next(iter(distributions(name=name)), None) for name in sorted(required)]
    described = (found.metadata for found in (*plugins, *libraries) if found is not None)
    return {own["Name"]: own["Version"] for own in described if "Name" in own}


def _distribution_name(requirement: str) -> str:
    """Return the normalised name in a requirement, without any version or extra."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def sample_rows(run: RunResult) -> list[dict[str, Any]]:
    """Return a row for each largest top, with its optimality scores."""
    keys = ("outcome", "size", "model", "words", "without_outcome", "zero_bit_share")
    return [
        {"analysis": analysis.name}
        | {key: getattr(sample, key) for key in keys}
        | {**sample.scores, "corpus": sample.corpus}
        for analysis in run.analyses
        for sample in analysis.samples
    ]


def _without_nan(row: dict[str, Any]) -> dict[str, Any]:
    """JSON has no NaN, and R's parser refuses it."""
    return {k: None if isinstance(v, float) and isnan(v) else v for k, v in row.items()}
