"""Makes a study of a user's own table, so that an analysis can run without a spec."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.errors import Advice, InputError, Setting
from ngramlab.io.tables import Table
from ngramlab.lazy import Floats, Ints
from ngramlab.plugin.language import Language
from ngramlab.plugin.predictor import Evidence
from ngramlab.plugin.registry import installed
from ngramlab.plugin.study import FREQUENCY, ModelInfo, OutcomeInfo, Sample, Statistics, Study
from ngramlab.plugin.words import Outcome
from ngramlab.prose import printable, quoted
from ngramlab.results.folder import RECORD, read_record
from ngramlab.spec.document import validated
from ngramlab.stats.precision import DECIMALS
from ngramlab.study.selection import blank_words, measured_by
from ngramlab.study.table_columns import (
    BIT_COLUMNS,
    CONTEXT_BITS,
    UNIGRAM_BITS,
    Columns,
    check_directions,
    refuse_repeated_words,
)

MAX_GROUPS = 1000


def study_of_table(
    table: Table,
    columns: Columns,
    language: Language,
    *,
    statistics: Statistics,
    seed: int,
    workers: int,
) -> tuple[Study, str]:
    """Return a study with a sample for each group of rows, and the name of its baseline."""
    negated, meant = (
        _resolve_names(table, columns, given) for given in (columns.negate, columns.as_is)
    )
    if (twice := table.find([columns.outcome])) in {
        table.find([n]) or n for n in columns.predictors
    }:
        cause = f"the column `{twice}` is given twice, and would predict itself"
        fix = Advice("give {} another column than the two predictors.", Setting("outcome"))
        raise InputError(cause, file=table.file, fix=fix)
    if column := table.find(["word"]) or columns.average or next(iter(table.text_columns()), None):
        table.refuse_totals(column)
    values, outcome = outcome_in_table(table, columns.outcome, language)
    numbers = np.array([values, *(_predictor(table, name, negated) for name in columns.predictors)])
    if columns.outcome in negated | meant:
        outcome = replace(outcome, falls=columns.outcome in negated)

    name = Path(table.file).stem if table.file != "the table" else "table"
    baseline, predictor = (
        f"negated {own}" if own in negated else own for own in columns.predictors
    )
    baseline_name = FREQUENCY if baseline == UNIGRAM_BITS else baseline
    models = {}
    if baseline != UNIGRAM_BITS:
        models[baseline] = ModelInfo(name=baseline, label=quoted(baseline))
    samples = []
    for labels, rows in _groups(table, columns.by):
        size = labels.pop(table.find(["size"]) or "", "full")
        corpus = labels.pop(table.find(["corpus"]) or "", "")
        model = ", ".join(labels.values()) or predictor
        # Values are looked up by name, so a group must not share its name with the baseline.
        if model == baseline_name and model not in (FREQUENCY, predictor):
            model = f"{model} ({predictor})"
        # Groups of any other kind, such as languages, are no rival models of the same words.
        labels.pop(table.find(["model"]) or "", None)
        corpus = ", ".join(filter(None, [corpus, *labels.values()])) or name
        own = _one_row_a_word(table, columns, rows, numbers[:, rows])
        check_directions(table, columns, negated, meant, own)
        models[model] = _model(table, model, predictor, rows[0])
        samples.append(_sample(corpus, size, model, outcome.label, own))
    study = Study(
        experiment=name,
        name=f"{predictor} against {baseline}",
        samples=samples,
        models=models,
        outcomes={outcome.label: outcome},
        statistics=statistics,
        seed=seed,
        workers=workers,
    )
    return study, baseline_name


def _resolve_names(table: Table, columns: Columns, given: Sequence[str]) -> set[str]:
    """Match names that the user gave, in any spelling, to the outcome and the two predictors."""
    three = (columns.outcome, *columns.predictors)
    spelling = {table.find([name]) or name: name for name in three}
    for name in given:
        if (table.find([name]) or name) not in spelling:
            cause = f"`{name}` is neither the baseline, the predictor nor the outcome"
            raise InputError(cause, fix="name `{}`, `{}` or `{}`.".format(*three))
    return {spelling[table.find([name]) or name] for name in given}


def _predictor(table: Table, name: str, negated: set[str]) -> Floats:
    values = table.numbers(name)
    if name.lower() in BIT_COLUMNS:
        values = np.round(values, DECIMALS)
    return -values if name in negated else values


def outcome_in_table(table: Table, name: str, language: Language) -> tuple[Floats, OutcomeInfo]:
    """Return a column's values or, if there is none, those of an outcome of that name."""
    info = OutcomeInfo(
        label=name,
        description=printable(name),
        how_to_set_direction=Advice(
            "if it should fall with surprisal, as accuracy does, give {}. "
            "If it is meant so, give {}.",
            Setting("negate", name),
            Setting("as_is", name),
        ),
    )
    if table.find([name]) or name not in installed().names("outcome") or not table.find(["word"]):
        return table.numbers(name), info
    forms, outcome = table.words("word", language), validated(Outcome, {"type": name})  # type: ignore[type-abstract]
    words = replace(
        blank_words(language, {}), forms=forms.fill_null(""), counts=np.ones(len(forms), np.int64)
    )
    values = np.where(np.asarray(forms.is_valid()), measured_by(outcome, words), np.nan)
    return values, replace(info, description=outcome.describe(), unit=outcome.unit)


def _groups(table: Table, by: Sequence[str] | None) -> Iterator[tuple[dict[str, str], Ints]]:
    """Yield each group's values and rows, in the order of their first rows."""
    if by is None:  # Pooling the models of a per-word table would count each word twice.
        keys = ("corpus", "size", "model") if table.find(["model"]) else ()
        by = [name for key in keys if (name := table.find([key]))]
    if not by:
        yield {}, np.arange(len(table))
        return
    numbers = [str(number) for number in range(len(by))]
    cells = [table.text(column).fill_null("") for column in by]
    numbered = pa.table([*cells, np.arange(len(table))], [*numbers, "row"])
    groups = numbered.group_by(numbers, use_threads=False).aggregate(
        [("row", "list"), ("row", "min")]
    )
    if len(groups) > MAX_GROUPS:
        cause = f"{' and '.join(by)} make {len(groups):,} groups; the limit is {MAX_GROUPS:,}"
        fix = Advice("give {} a column with few values.", Setting("by"))
        raise InputError(cause, file=table.file, fix=fix)
    groups = groups.sort_by("row_min")
    names = [table.find([column]) or column for column in by]
    for labels, rows in zip(groups.select(numbers).to_pylist(), groups["row_list"], strict=True):
        yield dict(zip(names, labels.values(), strict=True)), np.asarray(rows.values)


def _one_row_a_word(table: Table, columns: Columns, rows: Ints, numbers: Floats) -> Floats:
    """Average a word's rows if asked to, and otherwise refuse a word that has several.

    The bootstrap takes each row for a word, so repeats would make its interval far too narrow.
    """
    if columns.average is not None:
        words = table.text(columns.average).take(rows)
        if words.null_count:
            row = rows[np.flatnonzero(words.is_null())[0]]
            raise table.error(
                row, f"this row has no `{columns.average}`", "fill it in, or delete it."
            )
        word = np.asarray(pc.dictionary_encode(words).indices)
        is_known = ~np.isnan(numbers)
        sums = [np.bincount(word, own) for own in np.where(is_known, numbers, 0)]
        with np.errstate(invalid="ignore"):
            return np.asarray(np.divide(sums, [np.bincount(word, own) for own in is_known]))

    refuse_repeated_words(table, columns, rows, numbers[1:])
    return numbers


def _model(table: Table, name: str, predictor: str, row: int) -> ModelInfo:
    """Describe a group's predictor, from the columns of a run's per-word table if it is one."""
    if predictor != CONTEXT_BITS:
        return ModelInfo(name=name, label=quoted(predictor))
    told = {
        column: table.text(column)[row].as_py()
        for column in ("model", "predictor", "evidence")
        if table.find([column])
    }
    evidence: Any = told.get("evidence") or _evidence_in_record(
        Path(table.file), told.get("model") or name
    )
    return ModelInfo(
        name=name,
        label=printable(told.get("predictor") or "surprisal in context"),
        unit="bits",
        evidence=evidence if evidence in get_args(Evidence) else "direct",
    )


def _evidence_in_record(words: Path, model: str) -> Evidence:
    """Read a model's kind of evidence from `run.json`: the first release's tables lack it."""
    folder = words.resolve().parent if words.is_file() else words.resolve()
    if folder.name != "words" or not (record := read_record(folder.parent / RECORD)):
        return "direct"
    models = record["spec"]["models"]
    settings = models.get(model) or models.get(model.rpartition(" (")[0], {})
    if settings.get("shuffled") or settings.get("held_out"):
        return "control" if settings["shuffled"] else "held-out"
    return "in-sample" if "order" in settings else "direct"


def _sample(corpus: str, size: str, model: str, outcome: str, numbers: Floats) -> Sample:
    measured, baseline, predictor = numbers
    return Sample(
        corpus=corpus,
        size=size,
        words=pa.nulls(len(measured), pa.large_string()),
        counts=np.zeros(len(measured), np.int64),
        tokens=None,
        outcomes={outcome: measured},
        models=(model,),
        values=lambda name: predictor if name == model else baseline,
        unigram_bits=lambda _: baseline,
    )
