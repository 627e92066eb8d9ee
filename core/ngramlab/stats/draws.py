"""Bootstrap resamples, each given as the number of times that every word is drawn.

All chance comes from raw random bits. numpy's own distributions would be simpler, but they may
change between its releases, and then the same seed would give other intervals.
"""

import math
from typing import Any

import numpy as np

from ngramlab.lazy import Ints
from ngramlab.native.compiling import kernel
from ngramlab.stats.ranks import LANES

_BLOCK_BITS = 10
#: The rows of so many words stay in the processor's cache while they are picked.
_BLOCK_WORDS = 1 << _BLOCK_BITS
_PICKS_PER_DRAW = 64 // _BLOCK_BITS


def draw_batch(words: int, seed: int, batch: int) -> Ints:
    """Return how often each word is drawn in a batch of resamples, in the shape (words, LANES).

    Each column is an exact uniform resample: a multinomial divides the picks among blocks of
    words, and within a block all words are equally likely. Block sizes are powers of two, so that
    random bits pick a word without bias. Nothing but the arguments decides the result.
    """
    last_blocks = [1 << bit for bit in range(_BLOCK_BITS) if words >> bit & 1]
    sizes = np.array([_BLOCK_WORDS] * (words // _BLOCK_WORDS) + last_blocks, np.int64)
    states = np.random.PCG64([seed, batch]).random_raw(LANES)
    picks = _picks_by_block(sizes, states)
    # A byte is enough: the chance that a word is drawn 256 times is below 1e-500.
    draws = np.zeros((words, LANES), np.uint8)
    _pick_words(sizes, picks, states, draws)
    return draws


@kernel
def _split_mix(state: Any) -> Any:
    """Return the SplitMix64 generator's next state, and 64 random bits."""
    state += np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, bits ^ (bits >> np.uint64(31))


@kernel
def _binomial(trials: int, chance: float, uniform: float) -> int:
    """Turn a uniform number from [0, 1) into a binomial one, for a chance between 0 and 1.

    The probabilities are subtracted from the likeliest outcome outwards, which takes about as many
    steps as the standard deviation.
    """
    mode = min(int((trials + 1) * chance), trials)
    log_ways = math.lgamma(trials + 1) - math.lgamma(mode + 1) - math.lgamma(trials - mode + 1)
    at_mode = math.exp(log_ways + mode * math.log(chance) + (trials - mode) * math.log1p(-chance))
    odds = chance / (1 - chance)
    lower, upper, at_lower, at_upper = mode, mode, at_mode, at_mode
    uniform -= at_mode
    while uniform >= 0 and at_lower + at_upper > 1e-20:
        at_upper *= odds * max(trials - upper, 0) / (upper + 1)
        at_lower *= max(lower, 0) / (odds * (trials - lower + 1))
        lower, upper = lower - 1, upper + 1
        if uniform < at_upper:
            return upper
        if uniform < at_upper + at_lower:
            return lower
        uniform -= at_upper + at_lower
    return mode


@kernel
def _picks_by_block(sizes: Ints, states: Ints) -> Ints:
    """Draw how many of each resample's picks fall into each block of words (a multinomial)."""
    picks = np.zeros((len(states), len(sizes)), np.int64)
    words = sizes.sum()
    for lane in range(len(states)):
        picks_left = words_left = words
        for block in range(len(sizes)):
            if sizes[block] == words_left:
                picks[lane, block] = picks_left
                break
            states[lane], bits = _split_mix(states[lane])
            uniform = np.float64(bits >> np.uint64(11)) / 2.0**53
            picks[lane, block] = _binomial(picks_left, sizes[block] / words_left, uniform)
            picks_left -= picks[lane, block]
            words_left -= sizes[block]
    return picks


@kernel
def _pick_words(sizes: Ints, picks: Ints, states: Ints, draws: Ints) -> None:
    """Add ``picks[lane, block]`` uniform picks to each block of each column of ``draws``."""
    flat, lanes = draws.reshape(-1), draws.shape[1]
    first = 0
    for block in range(len(sizes)):
        mask = np.uint64((sizes[block] - 1) * lanes)  # Leaves the flat offset of a row.
        for lane in range(lanes):
            column, state = flat[first * lanes + lane :], states[lane]
            for _ in range(picks[lane, block] // _PICKS_PER_DRAW):
                state, bits = _split_mix(state)
                for _ in range(_PICKS_PER_DRAW):
                    column[bits & mask] += 1
                    bits = bits >> np.uint64(_BLOCK_BITS) | bits << np.uint64(64 - _BLOCK_BITS)
            for _ in range(picks[lane, block] % _PICKS_PER_DRAW):
                state, bits = _split_mix(state)
                column[bits & mask] += 1
            states[lane] = state
        first += sizes[block]
