"""Writing results so that a failure leaves the earlier file, and never half of a new one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from ngramlab.errors import InputError


def check_writable(path: Path | str) -> None:
    """Raise ``InputError`` now if a file could not be written there later. Creates nothing."""
    target = Path(os.path.realpath(path))
    folder = next(parent for parent in (*target.parents, target) if os.path.lexists(parent))
    if not folder.is_dir():
        cause = f"{folder} is a file, so nothing can be written inside it"
    elif not os.access(folder, os.W_OK | os.X_OK):
        cause = f"you may not write in the folder {folder}"
    elif target.exists() and not target.is_file():
        cause = "this is a folder" if target.is_dir() else "this is not an ordinary file"
    elif target.exists() and not os.access(target, os.W_OK):
        cause = "this file is write-protected"
    else:
        return
    raise InputError(cause, file=path, fix="choose another name for the output.")


@contextmanager
def replacing(path: Path | str) -> Iterator[Path]:
    """Give a path to write to, whose file takes the place of ``path`` only if all goes well.

    It lies beside the target and ends in the same suffixes. Missing folders are created.
    """
    check_writable(path)
    target = Path(os.path.realpath(path))  # A link stays a link.
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid4().hex[:12]}-{Path(path).name[-50:]}")
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        error.filename = error.filename or str(path)  # A failed write does not say where it was.
        raise
    finally:
        draft.unlink(missing_ok=True)
