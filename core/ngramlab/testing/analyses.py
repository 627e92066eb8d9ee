"""The conformance checks for analyses, and a study of a few words for their unit tests."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa

from ngramlab import progress
from ngramlab.lazy import Floats
from ngramlab.native.strings import as_strings
from ngramlab.plugin.analysis import Analysis
from ngramlab.plugin.findings import Findings, TextTable
from ngramlab.plugin.study import ModelInfo, OutcomeInfo, Sample, Statistics, Study
from ngramlab.prose import quoted
from ngramlab.results.folder import RESERVED, ResultFolder
from ngramlab.spec.loading import load_spec
from ngramlab.study.analysing import findings_of
from ngramlab.study.plan import make_plan
from ngramlab.study.running import run_plan
from ngramlab.study.selection import outcome_labels
from ngramlab.testing.corpora import private_resources, saved, trial_documents
from ngramlab.testing.trial import Checks, ConformanceError, Trial, require, unless_refused

_WORDS = 120
#: The fewest that give a verdict at the default level.
_REPLICATIONS = 200


def make_study(
    counts: Mapping[str, int],
    *,
    models: Mapping[str, Sequence[float] | Floats],
    outcomes: Mapping[str, Sequence[float] | Floats],
) -> Study:
    """Make a study of one sample, whose words are the whole corpus, the most frequent first.

    Each model and outcome has a value for each word. The models' values are in bits.

    >>> study = make_study({"a": 3, "bee": 1}, models={"mine": [1, 5]}, outcomes={"size": [1, 3]})
    >>> study.samples[0].unigram_bits("mine")[1].item()
    2.0
    """
    numbers = np.array(list(counts.values()), np.int64)
    if (np.diff(numbers) > 0).any():
        raise ValueError("give the most frequent word first")
    if any(len(values) != len(counts) for values in [*models.values(), *outcomes.values()]):
        raise ValueError(f"each model and outcome needs {len(counts)} values, one for each word")
    sample = Sample(
        corpus="test",
        size="full",
        words=as_strings(list(counts)),
        counts=numbers,
        tokens=int(numbers.sum()),
        outcomes={label: np.array(values, np.float64) for label, values in outcomes.items()},
        models=tuple(models),
        values=lambda model: np.array(models[model], np.float64),
        unigram_bits=lambda _: np.log2(numbers.sum() / numbers),
    )
    return Study(
        experiment="test",
        name="test",
        samples=[sample],
        models={name: ModelInfo(name=name, label=quoted(name), unit="bits") for name in models},
        outcomes={label: OutcomeInfo(label=label, description=label) for label in outcomes},
        statistics=Statistics(replications=_REPLICATIONS),
        seed=1,
        workers=1,
    )


def checks(analysis: Analysis, trial: Trial) -> Checks:
    return {
        **(_word_checks(analysis) if analysis.takes_words else {}),
        "runs in an experiment, with its report": lambda: _run(analysis, trial),
    }


def _tested_models(analysis: Analysis) -> list[str]:
    return [name for name in analysis.models or ["tested"] if name not in analysis.other_models()]


def _trial_study(analysis: Analysis, words: int = _WORDS, *, has_gaps: bool = False) -> Study:
    """Make up words with Zipf's frequencies, whose values and outcomes rise with their rank."""
    random, rank = np.random.default_rng(1), np.arange(1, words + 1)

    def column() -> Floats:
        values = 1 + np.log2(rank) + random.uniform(0, 4, words)
        return np.where(has_gaps & (random.random(words) < 0.1), np.nan, values)

    tested, labels = _tested_models(analysis), list(outcome_labels(analysis))
    others = [outcome.label for outcome in analysis.other_outcomes()]
    study = make_study(
        {f"word{number}": 10_000 // int(number) for number in rank},
        models={name: column() for name in [*tested, *analysis.other_models()]},
        outcomes={label: column() for label in [*labels, *others]},
    )
    return replace(
        study,
        samples=[replace(study.samples[0], models=tuple(tested))],
        outcomes={label: study.outcomes[label] for label in labels},
        other_outcomes={label: study.outcomes[label] for label in others},
    )


def _findings(analysis: Analysis, study: Study) -> Findings:
    with progress.showing(progress.Display()):
        return findings_of(analysis, study)


def _word_checks(given: Analysis) -> Checks:
    """Return the checks that call the analysis on made-up words, without a corpus."""
    analysis = given.model_copy(update={"top": (None,)})
    first = cache(lambda: _findings(analysis, _trial_study(analysis)))

    def is_repeatable() -> None:
        study, untouched = _trial_study(analysis), _trial_study(analysis).samples[0]
        require(
            _content(_findings(analysis, study)) == _content(first()),
            "The same study gave other findings. Draw random numbers by `study.seed`.",
        )
        (sample,) = study.samples
        require(
            np.array_equal(sample.counts, untouched.counts)
            and all(np.array_equal(sample.outcomes[k], v) for k, v in untouched.outcomes.items()),
            "It changed a sample's arrays, which the report shows afterwards. Work on copies.",
        )

    def takes_gaps() -> None:
        findings = _findings(analysis, _trial_study(analysis, has_gaps=True))
        advice = "A word's value or outcome may be NaN. Leave such words out."
        if spoilt := _columns_of_nan(findings) - _columns_of_nan(first()):
            raise ConformanceError(
                f"With a few values missing, {min(spoilt)} is all NaN.\n{advice}"
            )
        _require_well_formed(findings)

    def uses_each_top() -> None:
        two = analysis.model_copy(update={"top": (_WORDS // 2, None)})
        require(
            _content(_findings(two, _trial_study(two))) != _content(first()),
            "A second `top` changes nothing, though the methods paragraph will name it. Take "
            "`sample.top(n)` for each of `self.tops`, or raise InputError if there are several.",
        )

    return {
        "returns findings that can be shown": lambda: _require_well_formed(first()),
        "gives the same findings again": is_repeatable,
        "leaves out words without a value": takes_gaps,
        "uses or refuses several tops": unless_refused(uses_each_top),
        "takes or refuses a single word": unless_refused(
            lambda: _require_well_formed(_findings(analysis, _trial_study(analysis, 1)))
        ),
    }


def _content(findings: Findings) -> str:
    """Write out the numbers and answers as text, in which NaN is equal to itself."""
    tables = {name: table.to_pydict() for name, table in findings.tables.items()}
    return repr((tables, findings.answers, [table.rows for table in _text_tables(findings)]))


def _columns_of_nan(findings: Findings) -> set[str]:
    return {
        f"the column `{name}` of `{title}`"
        for title, table in findings.tables.items()
        for name, column in zip(table.column_names, table.columns, strict=True)
        if pa.types.is_floating(column.type) and np.isnan(column.to_numpy()).all()
    }


def _text_tables(findings: Findings) -> Iterator[TextTable]:
    yield from findings.summary or ()
    for section in findings.sections or ():
        yield from section.tables


def _require_well_formed(findings: Findings) -> None:
    for name, table in {**findings.tables, **findings.row_tables}.items():
        require(isinstance(table, pa.Table), f"The table `{name}` is no pyarrow.Table.")
    require(
        findings.tables or findings.answers or findings.sections or findings.warnings,
        "The findings are empty.",
    )
    require(not isinstance(findings.warnings, str), "`warnings` must be a list of sentences.")
    for answer in findings.answers:
        require(
            not re.search(r"\b(nan|inf)\b", answer.sentence),
            f"An answer shows a number that does not exist: {answer.sentence}",
        )
    for shown in _text_tables(findings):
        for row in shown.rows:
            require(
                len(row) in (1, len(shown.columns)),
                f"{shown.caption!r} has {len(shown.columns)} columns, but the row {row!r}.",
            )
    names = [chart.name for section in findings.sections or () for chart in section.charts]
    require(len(set(names)) == len(names), f"Charts need names of their own, but have {names}.")


def _run(analysis: Analysis, trial: Trial) -> None:
    """Run it on a small corpus, with a bigram model under each name that it asks for."""
    names = [*_tested_models(analysis), *analysis.other_models()]
    # The filters have checks of their own, and might leave none of the made-up words.
    unfiltered = analysis.model_copy(update={"filters": (), "corpora": None})
    with private_resources() as (resources, folder):
        paths = saved(trial_documents(trial.samples), folder)
        spec = {
            "corpus": {"paths": paths, "language": trial.language},
            "models": {name: {"order": 2, "smoothing": "witten-bell"} for name in names},
            "lexicons": trial.lexicons,
            "analyses": {"trial": unfiltered},
            "statistics": {"replications": _REPLICATIONS, "cross_check": False},
        }
        plan = make_plan(*load_spec(spec))
        results = run_plan(plan, ResultFolder(folder / "results", RESERVED), resources, None)
    (findings,) = (own.findings for own in results.run.analyses)
    _require_well_formed(findings)
    require(findings.methods, "Say in `Findings.methods` what it did, for the methods paragraph.")
