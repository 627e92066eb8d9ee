"""The functions for whole experiments: `check`, `run` and `compare`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ngramlab.api.settings import (
    Documents,
    File,
    Files,
    Limits,
    as_list,
    as_resources,
    checked_documents,
)
from ngramlab.io.changes import watching
from ngramlab.io.memory import memory_budget
from ngramlab.io.output import refuse_inputs
from ngramlab.io.sources import glob_matches
from ngramlab.results.folder import RECORD, RESERVED, ResultFolder
from ngramlab.spec.loading import SpecSource, load_spec
from ngramlab.study.plan import Plan, make_plan

if TYPE_CHECKING:
    from ngramlab.study.results import ComparedRuns, Results


@watching()
def run(
    spec: SpecSource,
    output: File | None = None,
    *,
    documents: Documents | None = None,
    resources: Limits = None,
) -> Results:
    """Run an experiment, given as the path of a YAML file or as a mapping of the same shape.

    The results go to the folder ``output``: by default `NAME-results`, beside the spec file and
    named after it. ``documents`` take the place of the corpus's `paths`.
    """
    from ngramlab.study.running import run_plan

    limits = as_resources(resources)
    loaded, document = load_spec(spec)
    texts = checked_documents(documents, loaded.corpus)
    with memory_budget(int(limits.memory)):
        plan = make_plan(loaded, document, in_memory=texts is not None)
        return run_plan(plan, _result_folder(plan, output), limits, texts)


def check(
    spec: SpecSource,
    output: File | None = None,
    *,
    estimate: bool = False,
    resources: Limits = None,
) -> Plan:
    """Check all that ``run`` checks before counting, and return the plan. ``str`` shows it.

    A corpus with `group_by` or `metadata` is read, to list its groups; the run then finds it in the
    cache. With ``estimate``, a sample of the corpus gives the plan its ``needs`` of memory and
    disk.
    """
    limits = as_resources(resources)
    with memory_budget(int(limits.memory)):
        plan = make_plan(*load_spec(spec))
    _result_folder(plan, output).check()
    has_groups = any(corpus.grouping.is_needed for corpus in plan.corpora)
    if not (has_groups or estimate) or not any(own.outline.exists for own in plan.corpora):
        return plan
    from ngramlab.engine.engine import Engine
    from ngramlab.study.dividing import divided
    from ngramlab.study.estimating import with_estimate

    with Engine(limits) as engine:
        plan = divided(plan, engine, groups_only=True)
        return with_estimate(plan, engine) if estimate else plan


def compare(runs: Files, output: File | None = None) -> ComparedRuns:
    """Put the folders of several runs into one table and one figure, saved in ``output``."""
    from ngramlab.study.comparing import compare_runs

    folders = [run for path in as_list(runs) for run in _expanded(Path(path))]
    target = Path(output) if output else None
    if target:
        refuse_inputs([target / RECORD], [folder / RECORD for folder in folders])
    return compare_runs(folders, target)


def _expanded(path: Path) -> list[Path]:
    """Expand a glob. One without matches stays as it is, so that an error can name it."""
    return [path] if path.exists() else glob_matches(path) or [path]


def _result_folder(plan: Plan, output: File | None) -> ResultFolder:
    file = plan.document.file
    if output is not None:
        path = Path(output).expanduser()
    elif file is not None:
        path = file.with_name(f"{file.stem}-results")
    else:
        path = Path(re.sub(r"\W+", "-", f"{plan.spec.name[:60]}-results").strip("-"))
    return ResultFolder(path, RESERVED, inputs=[plan.spec, file, plan.files])
