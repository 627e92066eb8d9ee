"""Resamples with replacement, as the number of times that each word is drawn."""

from typing import Any

import numpy as np

from ngramlab.compiled import kernel
from ngramlab.lazy import Ints
from ngramlab.stats.ranks import LANES

_BITS = 10
_BLOCK = 1 << _BITS  # The rows of so many words stay in the cache while they are picked.
_PICKS = 64 // _BITS


def draw_batch(words: int, seed: int, batch: int) -> Ints:
    """Return the multiplicities, of shape (words, LANES), of the replicates of one batch.

    Each column is an exact uniform resample: a multinomial shares the picks out among blocks of
    words, and within a block all words are equally likely. Block sizes are powers of two, so that
    random bits pick a word without bias. Nothing but the arguments decides the result.
    """
    sizes = [_BLOCK] * (words // _BLOCK) + [1 << bit for bit in range(_BITS) if words >> bit & 1]
    generator = np.random.default_rng([seed, batch])
    states = generator.integers(2**64, size=LANES, dtype=np.uint64)
    picks = generator.multinomial(words, np.divide(sizes, words), size=LANES)
    # A byte is enough: the chance that a word is drawn 256 times is below 1e-500.
    draws = np.zeros((words, LANES), np.uint8)
    _pick_words(np.array(sizes, np.int64), picks, states, draws)
    return draws


@kernel
def _split_mix(state: Any) -> Any:
    """Advance the SplitMix64 generator; return its new state and 64 random bits."""
    state += np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, bits ^ (bits >> np.uint64(31))


@kernel
def _pick_words(sizes: Ints, picks: Ints, states: Ints, draws: Ints) -> None:
    """Add ``picks[lane, block]`` uniform picks to each block of each column of ``draws``."""
    flat, lanes = draws.reshape(-1), draws.shape[1]
    first = 0
    for block in range(len(sizes)):
        mask = np.uint64((sizes[block] - 1) * lanes)  # Leaves the flat offset of a row.
        for lane in range(lanes):
            column, state = flat[first * lanes + lane :], states[lane]
            for _ in range(picks[lane, block] // _PICKS):
                state, bits = _split_mix(state)
                for _ in range(_PICKS):
                    column[bits & mask] += 1
                    bits = bits >> np.uint64(_BITS) | bits << np.uint64(64 - _BITS)
            for _ in range(picks[lane, block] % _PICKS):
                state, bits = _split_mix(state)
                column[bits & mask] += 1
            states[lane] = state
        first += sizes[block]
