"""The input of the conformance checks, and the error that they raise."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ngramlab.errors import InputError
from ngramlab.plugin.language import Language
from ngramlab.plugin.words import Lexicon

#: Checks by what each one promises. They run in order, and stop at the first that fails.
Checks = Mapping[str, Callable[[], object]]


class ConformanceError(AssertionError):
    """A component breaks its interface's contract."""


@dataclass(frozen=True)
class Trial:
    """The sample files, language and lexicons with which a component is checked."""

    samples: Sequence[Path]
    language: Language
    lexicons: Mapping[str, Lexicon]


def require(holds: object, otherwise: str) -> None:
    """Fail the check with the message ``otherwise`` unless the condition holds."""
    if not holds:
        raise ConformanceError(otherwise)


def unless_refused(check: Callable[[], object]) -> Callable[[], None]:
    """Make a check that a component also passes by refusing its input with a message."""

    def run() -> None:
        with suppress(InputError):
            check()

    return run


def require_own_answers(items: Sequence[str], answer: Callable[[slice], list[Any]]) -> None:
    """Require that an item's answer is the same alone as among the others."""
    for index, together in enumerate(answer(slice(None))):
        (alone,) = answer(slice(index, index + 1))
        # As text, NaN is equal to itself.
        require(
            repr(alone) == repr(together),
            f"{items[index]!r} gives {alone!r} alone, but {together!r} among other words.\n"
            "Batches differ with the memory and the workers, so an answer may not depend on the "
            "rest of its batch, nor on earlier calls.",
        )
