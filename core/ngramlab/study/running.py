"""Carries out a plan: reads the corpora, runs the models and analyses, and writes the folder."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ngramlab import __version__, progress
from ngramlab.io.sources import paths_in
from ngramlab.io.tables.writing import write_table
from ngramlab.plugin.registry import installed
from ngramlab.resources import Resources
from ngramlab.results.folder import ResultFolder
from ngramlab.results.record import fingerprint, run_record
from ngramlab.results.schema import AnalysisResult, RunResult
from ngramlab.results.warnings import warnings_of
from ngramlab.spec.loading import as_yaml
from ngramlab.study.analysing import analyse, prepare
from ngramlab.study.counting import CountedCorpus, count_corpora
from ngramlab.study.dividing import divided, naming
from ngramlab.study.plan import Plan
from ngramlab.study.predicting import Predictions, predict
from ngramlab.study.results import Results
from ngramlab.study.row_files import write_documents, write_samples, write_words

if TYPE_CHECKING:
    from ngramlab.engine.engine import Engine


def run_plan(
    plan: Plan, folder: ResultFolder, resources: Resources, documents: Iterable[Any] | None
) -> Results:
    """Count, predict, select, analyse and report."""
    seconds: dict[str, float] = {}

    @contextmanager
    def timed(stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        seconds[stage] = time.perf_counter() - started

    with folder.staging() as staged:
        with ExitStack() as engine_lifetime:
            with timed("counting"):
                engine = _engine_for(plan, resources, engine_lifetime)
                plan = divided(plan, engine, documents) if engine else plan
                predictions = [
                    _predict(plan, own) for own in count_corpora(plan, engine, documents)
                ]
            with timed("selecting"):
                names = plan.spec.analyses
                prepared = [prepare(plan, name, predictions, resources.workers) for name in names]
            with timed("statistics"):
                analyses = []
                for one in prepared:
                    with plan.document.locating("analyses", one.study.name):
                        analyses.append(analyse(one))
            with timed("writing words"):
                write_words(plan, predictions, staged / "words")
                write_samples(prepared, staged / "samples.parquet")
            with timed("recording the input"):
                write_documents(predictions, staged / "documents.tsv")
                corpus_files = _fingerprints(plan, engine) if engine else []
        run = _result(plan, predictions, analyses)
        with timed("report"), progress.stage("Drawing the figures", 0):
            from ngramlab.report.folder import write_report

            for name, table in run.tables.items():
                write_table(staged / f"{name}.tsv", table)
            for name, table in run.row_tables.items():
                write_table(staged / f"{name}.parquet", table)
            write_report(run, staged)
        (staged / "spec.yaml").write_bytes(_runnable(run).encode(errors="backslashreplace"))
        folder.publish(_record(plan, run, corpus_files, seconds))
    return Results(run, folder.path.absolute())


def _engine_for(plan: Plan, resources: Resources, lifetime: ExitStack) -> Engine | None:
    """Start the engine, unless all the models bring their own words."""
    if not any(corpus.outline.exists for corpus in plan.corpora):
        return None
    from ngramlab.engine.engine import Engine

    return lifetime.enter_context(Engine(resources))


def _predict(plan: Plan, corpus: CountedCorpus) -> Predictions:
    has_twin = any(model.checks for model in plan.models.values())
    with naming(plan, corpus.plan):
        return predict(corpus, plan.document, has_twin=has_twin)


def _fingerprints(plan: Plan, engine: Engine) -> list[dict[str, Any]]:
    """Describe each file of the corpora. A store's manifest has the checksums of all its files."""
    stored = {
        folder / name
        for c in plan.parents
        for folder, s in c.inputs.stores.items()
        for name in s.files
    }
    hashed = [file for file in plan.files if file not in stored]
    checksums = dict(zip(hashed, engine.checksums(hashed), strict=True)) if hashed else {}
    return [fingerprint(file, checksums.get(file)) for file in plan.files]


def _runnable(run: RunResult) -> str:
    heading = f"# The spec of this run, with every default that ngramlab {run.version} filled in.\n"
    return heading + as_yaml(run.spec)


def _result(
    plan: Plan, predictions: Sequence[Predictions], analyses: Sequence[AnalysisResult]
) -> RunResult:
    resolved = plan.resolved()
    has_values = {model for own in predictions for size in own.values.values() for model in size}
    run = RunResult(
        name=plan.spec.name,
        version=__version__,
        spec=resolved,
        spec_yaml=plan.document.text or as_yaml(resolved),
        corpora=[own.facts for own in predictions],
        models={name: model.info() for name, model in plan.models.items() if name in has_values},
        analyses=analyses,
    )
    return replace(run, warnings=warnings_of(run))


def _record(
    plan: Plan, run: RunResult, corpus_files: list[dict[str, Any]], seconds: dict[str, float]
) -> dict[str, Any]:
    corpora = [corpus.resolved().model_copy(update={"paths": ()}) for corpus in plan.parents]
    predictors = [model.predictor for model in plan.models.values()]
    components = [corpora, predictors, plan.spec.lexicons, plan.spec.analyses]
    # The origin of a one-file plugin is its path.
    origins = [Path(installed().origin(component)) for component in installed().components()]
    return run_record(
        run,
        corpus_files=corpus_files,
        other_files=dict.fromkeys(paths_in([components, origins])),
        seconds=seconds,
    )
