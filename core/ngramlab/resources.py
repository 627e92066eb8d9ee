"""The settings for a run's memory, cores and cache. None of them changes a result."""

import math
import os
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import ByteSize, Field

from ngramlab.lazy import pa
from ngramlab.own_process import address_space_limits
from ngramlab.plugin.executor import Executor
from ngramlab.settings import Settings

_SAFE_SHARE = 0.6
_CGROUPS = Path("/sys/fs/cgroup")


def _cgroup_values(*names: str) -> list[list[str]]:
    """Read limits from this process's control groups and their parents (Linux only)."""
    membership = Path("/proc/self/cgroup")
    if not membership.exists():
        return []
    groups = [
        Path(line.split(":", 2)[2].lstrip("/"))
        for line in membership.read_text().split("\n")
        if line
    ]
    files = {
        _CGROUPS / Path(name).parent / folder / Path(name).name
        for group in groups
        for folder in (group, *group.parents)
        for name in names
    }
    values = [file.read_text().split() for file in files if os.access(file, os.R_OK)]
    return [value for value in values if value[0].isdigit()]


def _safe_memory() -> int:
    """Return the default budget, a share of what the machine, container and `ulimit` allow."""
    import psutil

    groups = _cgroup_values("memory.max", "memory/memory.limit_in_bytes")
    limits = [psutil.virtual_memory().total, *(int(values[0]) for values in groups)]
    for name, limit in address_space_limits().items():
        # These limits also count addresses that libraries reserve and never use.
        pa.array([""])  # Arrow reserves its addresses on first use.
        used = psutil.Process().memory_info()
        limits.append(max(limit - max(getattr(used, name) - used.rss, 0), 2))
    return int(_SAFE_SHARE * min(limits))


def _usable_cores() -> int:
    """Return the number of cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [math.ceil(int(quota) / int(period)) for quota, period in _cgroup_values("cpu.max")]
    return min([cores or 1, *quotas])


def _from_environment(name: str, default: object) -> Any:
    if given := os.environ.get(f"NGRAMLAB_{name}"):
        return given
    return default() if callable(default) else default


class Resources(Settings):
    """Limits on a run. Each defaults to its ``NGRAMLAB_*`` variable, and then to the machine."""

    model_config = Settings.model_config | {"validate_default": True}

    memory: ByteSize = Field(
        default_factory=lambda: _from_environment("MEMORY", _safe_memory),
        gt=0,
        description="The most memory to use, such as 4GB. Default: 60% of what the machine allows.",
    )
    workers: int = Field(
        default_factory=lambda: _from_environment("WORKERS", _usable_cores),
        ge=1,
        le=4096,
        description="How many tasks run at once. Default: one for each core.",
    )
    cache_dir: Path = Field(
        default_factory=lambda: _from_environment(
            "CACHE_DIR", platformdirs.user_cache_path("ngramlab", appauthor=False)
        ),
        description="Where counts and unfinished work are kept. It must be on a disk.",
    )
    cache_limit: ByteSize = Field(
        default_factory=lambda: _from_environment("CACHE_LIMIT", "20GB"),
        ge=0,
        description="After a run, the least recently used entries are removed down to this size.",
    )
    executor: Executor = Field(
        default_factory=lambda: _from_environment("EXECUTOR", "threads"),
        description="What runs the tasks. Default: threads.",
    )
