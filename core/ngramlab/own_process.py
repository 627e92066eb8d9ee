"""Speed-ups for a process that runs nothing but ngramlab: a command, or a worker that it started.

They change the whole process, so the library never applies them to a user's own program.
"""

import atexit
import gc
import os
import sys

from ngramlab.lazy import pa
from ngramlab.native.hiding import hidden


def collect_garbage_rarely() -> None:
    """Run the garbage collector less often: most objects come from imports and never die."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


def address_space_limits() -> dict[str, int]:
    """Return the limits of `ulimit -v` and `-d` that are set, under psutil's names for the two."""
    if sys.platform != "linux":  # Other systems lack these limits, or do not enforce them.
        return {}
    import resource

    kinds = {"vms": resource.RLIMIT_AS, "data": resource.RLIMIT_DATA}
    limits = {name: resource.getrlimit(kind)[0] for name, kind in kinds.items()}
    return {name: limit for name, limit in limits.items() if limit != resource.RLIM_INFINITY}


def load_arrow() -> None:
    """Import Arrow without pandas, whose import takes longer than a small job.

    Arrow looks for pandas once, when it makes its first array. A plugin can still import it.
    """
    if address_space_limits():  # Arrow's own allocator would reserve a gigabyte at once.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    with hidden("pandas"):
        pa.array([""])
