"""Runs the checks for a component's kind."""

import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ngramlab.errors import InputError, PluginError
from ngramlab.plugin.component import Component
from ngramlab.plugin.language import Language
from ngramlab.plugin.words import Lexicon
from ngramlab.settings import Settings
from ngramlab.spec.document import validated
from ngramlab.testing import (
    analyses,
    executors,
    languages,
    predictors,
    readers,
    settings,
    smoothers,
    words,
)
from ngramlab.testing.trial import Checks, ConformanceError, Trial

_CHECKS: dict[str, Callable[[Any, Trial], Checks]] = {
    "smoother": smoothers.checks,
    "language": languages.language_checks,
    "tokenizer": languages.tokenizer_checks,
    "reader": readers.checks,
    "lexicon": words.lexicon_checks,
    "filter": words.filter_checks,
    "outcome": words.outcome_checks,
    "executor": executors.checks,
    "predictor": predictors.checks,
    "analysis": analyses.checks,
}
_CORE = Path(__file__).parents[1]
Samples = str | PathLike[str] | Iterable[str | PathLike[str]]


class Result(NamedTuple):
    """How one check ended. It is skipped if it lacks something that only the author can give."""

    check: str
    status: Literal["passed", "failed", "skipped"]
    detail: str = ""

    def __str__(self) -> str:
        detail = "".join(f"\n         {line}" for line in self.detail.splitlines())
        return f"{self.status:<8} {self.check}{detail}"


class _TrialSettings(Settings):
    """The language and lexicons that are given for a check, validated as in a spec."""

    language: Language
    lexicons: dict[str, Lexicon]


def run_checks(
    component: Component | type[Component],
    samples: Samples = (),
    *,
    language: object = "en",
    lexicons: Mapping[str, object] | None = None,
) -> list[Result]:
    """Check a component, or a class with its default settings, up to its first failure.

    ``samples`` are small files: a reader's input, or more text for a language, tokeniser,
    predictor or analysis. ``language`` and ``lexicons`` are written as in a spec.
    """
    given = validated(_TrialSettings, {"language": language, "lexicons": lexicons or {}})
    paths = [samples] if isinstance(samples, str | PathLike) else samples
    trial = Trial([Path(path) for path in paths], given.language, given.lexicons)
    results = []
    for title, run in _checks_of(component, trial):
        results.append(_attempt(title, run))
        if results[-1].status != "passed":
            break
    return results


def check(
    component: Component | type[Component],
    samples: Samples = (),
    *,
    language: object = "en",
    lexicons: Mapping[str, object] | None = None,
) -> None:
    """Do as ``run_checks``, and raise ``ConformanceError`` unless every check ran and passed."""
    __tracebackhide__ = True
    last = run_checks(component, samples, language=language, lexicons=lexicons)[-1]
    if last.status != "passed":
        raise ConformanceError(f"the {component.kind} `{component.name}`\n{last}")


def _checks_of(
    given: Component | type[Component], trial: Trial
) -> Iterator[tuple[str, Callable[[], object]]]:
    cls = given if isinstance(given, type) else type(given)
    yield from settings.class_checks(cls).items()
    if isinstance(given, type):
        yield "has default settings", lambda: settings.with_defaults(cls)
        given = settings.with_defaults(cls)
    yield from settings.instance_checks(given).items()
    yield from _CHECKS[cls.kind](given, trial).items()


def _attempt(title: str, run: Callable[[], object]) -> Result:
    try:
        run()
    except InputError as error:
        return Result(title, "skipped", str(error))
    except Exception as error:
        return Result(title, "failed", _described(error))
    return Result(title, "passed")


def _described(error: BaseException) -> str:
    """Say what went wrong, and on which of the plugin's lines."""
    if isinstance(error, ConformanceError | PluginError):
        text = error.args[0]
    else:
        text = f"It raised {type(error).__name__}: {error}"
    notes = getattr(error, "__notes__", [])
    frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
    # The plugin's code is the first that the core calls, context managers apart.
    foreign = (f for f in frames if not Path(f.filename).is_relative_to(_CORE))
    first = next((f.filename for f in foreign if Path(f.filename).name != "contextlib.py"), None)
    places = [f for f in frames if f.filename == first][-1:]
    return "\n".join([text, *(f"At {f.filename}:{f.lineno}: {f.line}" for f in places), *notes])
