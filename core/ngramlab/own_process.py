"""Settings for a process that runs nothing but ngramlab: a command, or a worker that it started."""

import atexit
import gc

from ngramlab.lazy import pa
from ngramlab.probing import hidden


def collect_garbage_rarely() -> None:
    # Nearly all objects are made by imports and live to the end, so looking among them is a waste.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def load_arrow() -> None:
    # Arrow looks for pandas once, when it makes its first array, and the import would take longer
    # than a small job. A plugin can still import pandas.
    with hidden("pandas"):
        pa.array([""])
