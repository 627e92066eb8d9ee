"""Turns whatever goes wrong into one message and an exit status."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from ngramlab.errors import InputError, NgramlabError

_RESUME = "run the same command again; it goes on from the work that is finished."
_BAD_PATH = (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError)


@contextmanager
def explained() -> Iterator[None]:
    """Exit with status 2 for a fault in what the user gave, and with 1 for any other."""
    try:
        yield
        sys.stdout.flush()
    except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
        raise  # click reports the first two, and leaves quietly when `| head` closes the pipe.
    except (Exception, KeyboardInterrupt) as error:
        if os.environ.get("NGRAMLAB_DEBUG"):
            raise
        known = _as_known(error)
        click.echo(f"{click.style('error:', fg='red', bold=True)} {known}", err=True)
        raise click.exceptions.Exit(2 if isinstance(known, InputError) else 1) from error


def _as_known(error: BaseException) -> NgramlabError:
    match error:
        case NgramlabError():
            return error
        case KeyboardInterrupt():
            return NgramlabError("interrupted", fix=_RESUME)
        case MemoryError():
            return NgramlabError("out of memory", fix=f"set a lower --memory and {_RESUME}")
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            fix = (
                "free some space, or move --cache-dir or -o to another disk; for a spec, "
                f"`ngramlab check --estimate` says about how much it needs. Then {_RESUME}"
            )
            return NgramlabError("the disk is full", file=error.filename, fix=fix)
        case OSError():
            kind = InputError if isinstance(error, _BAD_PATH) else NgramlabError
            return kind(error.strerror or str(error), file=error.filename)
    return NgramlabError(
        f"an unexpected {type(error).__name__}: {error}",
        fix="please report this, with the traceback that NGRAMLAB_DEBUG=1 shows.",
    )
