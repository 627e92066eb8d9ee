"""Joins the cache, the budget and the executor into jobs."""

from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ngramlab.storage.budget import Budget
from ngramlab.storage.cache import Cache, Entry
from ngramlab.storage.tasks import Job
from ngramlab.storage.trash import Trash


@dataclass(frozen=True)
class Workshop:
    """In both methods, ``source`` names the build of the data that the job's tasks are cut from."""

    cache: Cache
    budget: Budget
    executor: futures.Executor
    trash: Trash

    def keep(self, name: str, label: str, make: Callable[[Job], Any], source: str = "") -> Entry:
        """Return a cache entry, making or finishing it first if need be."""
        if entry := self.cache.finished(name):
            return entry
        with self.cache.building(name, label, (self.budget, source)) as folder:
            job = Job(folder, self.budget, self.executor, self.trash)
            return self.cache.finished(name) or self.cache.finish(folder, make(job))

    @contextmanager
    def scratch(self, key: str, label: str, source: str) -> Iterator[Job]:
        """Lend a folder that outlives an interruption, but not success."""
        with self.cache.building(f"work-{key}", label, (self.budget, source)) as folder:
            yield Job(folder, self.budget, self.executor, self.trash)
            self.trash.throw(folder)

    def drop_scratch(self, key: str, label: str) -> None:
        """Remove the folder of a job that was killed between its last result and its end."""
        if self.cache.has(f"work-{key}"):
            with self.scratch(key, label, ""):
                pass
