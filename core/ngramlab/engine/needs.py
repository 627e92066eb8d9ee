from dataclasses import dataclass


@dataclass(frozen=True)
class Needs:
    tokens: int
    types: int
    memory: int
    disk: int


def check_disk(w, i):
    pass


def estimate_needs(w, i, m):
    raise NotImplementedError
