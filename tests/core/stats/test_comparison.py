import dataclasses
import math
import subprocess
import sys
import threading
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_equal
from scipy import stats

from ngramlab.errors import InputError
from ngramlab.stats import bootstrap
from ngramlab.stats.comparison import (
    PARTIALS,
    BootstrapSettings,
    compare_in_samples,
    compare_predictors,
)
from ngramlab.stats.correlations import Correlations
from ngramlab.stats.draws import draw_batch
from ngramlab.stats.ranks import LANES

NAN = math.nan


def compare_all(y, models, **settings):
    defaults = {"partials": PARTIALS, "replications": 0, "level": 0.99, "seed": 1, "workers": 1}
    arrays = {name: tuple(np.array(c, float) for c in model) for name, model in models.items()}
    return compare_predictors(np.array(y, float), arrays, **defaults | settings)


def compare(y, z, x, **settings):
    return compare_all(y, {"m": (z, x)}, **settings)["m"]


def fields(comparisons):
    return [dataclasses.asdict(comparison) for comparison in comparisons]


def word_list(words, seed=0):
    generator = np.random.default_rng(seed)
    z = -np.log2((3 * words // np.arange(1, words + 1)) / 1e6)
    y = 1.0 + generator.poisson(z / 3)
    x = np.maximum(0, generator.normal(y / 2, 3))
    x[::3] = np.round(x[::3])
    return y, np.round(z, 9), np.round(x, 9)


def rho(a, b):
    return stats.spearmanr(a, b).statistic if np.ptp(a) and np.ptp(b) else NAN


def residual(target, control):
    if not (np.ptp(target) and np.ptp(control)):
        return np.zeros(len(target))
    line = stats.linregress(control, target)
    left = target - line.intercept - line.slope * control
    return np.round(left, 9) if left.var() / target.var() >= 1e-12 else np.zeros(len(target))


def by_scipy(y, z, x):
    """Rows are plain and then PARTIALS; columns are z and x. Ranks-first goes by regression."""

    def side(a, b):
        ranks = [residual(stats.rankdata(each), stats.rankdata(b)) for each in (y, a)]
        first = np.corrcoef(ranks)[0, 1] if all(map(np.ptp, ranks)) else NAN
        return rho(y, a), first, rho(y, residual(a, b)), rho(residual(y, b), residual(a, b))

    return np.transpose([side(z, x), side(x, z)])


def replicates_by_scipy(y, z, x, draws):
    return np.stack([by_scipy(*(np.repeat(c, draw) for c in (y, z, x))) for draw in draws], -1)


def test_worked_example_names_each_variant():
    found = compare([2, 3, 3, 4, 6, 7, 9], [1, 4, 8, 7, 5, 13, 14], [4, 3, 2, 8, 2, 9, 7])
    assert [
        (c.kind, c.partial, round(c.rho_context, 9), round(c.rho_unigram, 9)) for c in found
    ] == [
        ("plain", None, 0.427272727, 0.810843716),
        ("partial", "ranks-first", 0.196987662, 0.772805560),
        ("partial", "semi-partial", 0.180187493, 0.666693722),
        ("partial", "raw-residuals", -0.142857143, 0.857142857),
    ]
    assert found[0].difference == pytest.approx(0.427272727 - 0.810843716, abs=1e-9)


@pytest.mark.parametrize("words", [40, 1024, 9001])
def test_replicates_equal_scipy_on_the_explicit_resample(words):
    y, z, x = word_list(words)
    draws = draw_batch(words, seed=3, batch=2)
    found = Correlations(y, [(z, x)], PARTIALS).evaluate(draws, LANES)[0]
    lanes = [0, 17, LANES - 1]
    assert_allclose(found[..., lanes], replicates_by_scipy(y, z, x, draws.T[lanes]), atol=1e-10)


few_values = st.sampled_from([-3.0, 0.0, 1.0, 2.0, 2.5, 40.0])


@given(st.lists(st.tuples(few_values, few_values, few_values), min_size=4, max_size=25))
def test_small_tied_samples_and_their_replicates_equal_scipy(rows):
    y, z, x = np.array(rows).T.copy()
    found = [(c.rho_unigram, c.rho_context) for c in compare(y, z, x)]
    assert_allclose(found, by_scipy(y, z, x), atol=1e-8)
    draws = draw_batch(len(y), seed=0, batch=0)
    replicates = Correlations(y, [(z, x)], PARTIALS).evaluate(draws, 2)[0]
    assert_allclose(replicates, replicates_by_scipy(y, z, x, draws.T[:2]), atol=1e-8)


def test_intervals_come_from_one_draw_for_both_terms():
    y, z, x = word_list(60)
    draws = np.hstack([draw_batch(60, 7, batch) for batch in (0, 1)]).T[: LANES + 6]
    replicates, estimates = replicates_by_scipy(y, z, x, draws), by_scipy(y, z, x)

    def interval(estimate, values):
        bias = NormalDist().inv_cdf(np.mean(values < estimate))
        return np.quantile(values, stats.norm.cdf(2 * bias + stats.norm.ppf([0.1, 0.9])))

    found = compare(y, z, x, replications=len(draws), level=0.8, seed=7)
    for c, (unigram, context), (unigrams, contexts) in zip(
        found, estimates, replicates, strict=True
    ):
        assert_allclose([c.low, c.high], interval(context - unigram, contexts - unigrams))
        assert_allclose([c.rho_unigram_low, c.rho_unigram_high], interval(unigram, unigrams))
        assert_allclose([c.rho_context_low, c.rho_context_high], interval(context, contexts))


def test_verdicts():
    y, noise, other = np.random.default_rng(0).normal(size=(3, 300))
    models = {
        "context": (noise, y + other),
        "frequency": (y + other, noise),
        "undecided": (y + noise, y + other),
    }
    for verdict, comparisons in compare_all(y, models, replications=200).items():
        assert {(c.verdict, c.reason) for c in comparisons} == {(verdict, None)}


def test_no_replications_give_no_interval():
    plain = compare(*word_list(50))[0]
    assert np.isnan([plain.low, plain.high, plain.rho_unigram_low, plain.rho_context_high]).all()
    assert (plain.verdict, plain.reason) == ("undefined", "there are no bootstrap replications")


@pytest.mark.parametrize("words", [2_000, 3_000_000])
def test_rank_sums_do_not_overflow(words):
    up = np.arange(1.0, words + 1)
    plain, partial = compare(up, up, up[::-1], partials=["ranks-first"])
    assert (plain.rho_unigram, plain.rho_context) == pytest.approx((1, -1), abs=1e-14)
    assert np.isnan([partial.rho_unigram, partial.rho_context]).all()


def test_missing_rows_go_before_ties_are_averaged():
    plain = compare([3, 1, 4, 6, 2], [1, 2, 3, 4, 5], [1, 2, 2, 5, NAN])[0]
    assert (round(plain.rho_context, 9), plain.words, plain.dropped) == (0.632455532, 4, 1)
    assert plain.rho_unigram == pytest.approx(0.8)


@pytest.mark.parametrize("constant", [0, 0.1])
def test_a_constant_is_undefined_also_after_dropping(constant):
    plain = compare([1, 2, 3, 4], [1, 3, 2, 4], [constant] * 3 + [NAN], replications=10)[0]
    assert np.isnan([plain.rho_context, plain.difference, plain.low]).all()
    assert (plain.rho_unigram, plain.verdict) == (0.5, "undefined")
    assert "the predictor is the same for every word" in plain.reason


def test_a_constant_control_leaves_no_partial():
    y, _, x = word_list(1000)
    for partial in compare(y, np.full(1000, 0.1), x)[1:]:
        assert np.isnan([partial.rho_unigram, partial.rho_context]).all()


@pytest.mark.parametrize("words", range(4))
def test_too_few_words(words):
    plain, *partials = compare([1, 2, 3][:words], [2, 1, 3][:words], [1, 5, 2][:words])
    assert math.isnan(plain.difference) == (words < 3)
    for partial in partials:
        assert np.isnan([partial.rho_unigram, partial.rho_context]).all()
        assert f"needs 4 words with all values, and there are {words}" in partial.reason


@pytest.mark.parametrize(("slope", "shift"), [(1, 0), (2, 1), (-0.3, 1e3)])
def test_a_collinear_control_leaves_no_partial(slope, shift):
    y, z, _ = word_list(5000)
    for partial in compare(y, slope * z + shift, z, replications=5)[1:]:
        assert np.isnan([partial.rho_unigram, partial.rho_context, partial.low]).all()
        assert partial.undefined_replicates == 5
        assert "fully explains" in partial.reason


def test_a_perfect_correlation_stays_in_range():
    y = np.arange(1.0, 1001)
    plain, first, _, raw = compare(
        y, np.random.default_rng(0).normal(size=1000), y, replications=200
    )
    for c in (plain, first, raw):
        assert 1 - 1e-12 < c.rho_context_low <= c.rho_context_high <= 1
        assert 1 - 1e-12 < c.rho_context <= 1


def test_undefined_replicates_are_counted():
    plain = compare([3, 3, 3, 3, 5], [1, 2, 3, 4, 5], [2, 5, 1, 4, 3], replications=10 * LANES)[0]
    long_word = np.concatenate([draw_batch(5, 1, batch)[4] for batch in range(10)])
    assert plain.undefined_replicates == np.isin(long_word, [0, 5]).sum()
    assert np.isnan([plain.low, plain.high]).all()
    assert plain.verdict == "undefined"
    assert "more than 5%" in plain.reason


def test_identical_predictors_differ_by_exactly_nothing():
    y, z, _ = word_list(20_000)
    plain = compare(y, z, z, partials=[], replications=200)[0]
    assert (repr(plain.low), repr(plain.high), plain.verdict) == ("0.0", "0.0", "undecided")


def test_float_noise_does_not_split_ties():
    noisy = compare([1, 2, 3, 4], [4, 1, 2, 3], [0.1 + 0.2, 0.3, -1e-17, 0])
    assert_equal(fields(noisy), fields(compare([1, 2, 3, 4], [4, 1, 2, 3], [0.3, 0.3, 0, 0])))


def test_infinite_values_are_dropped_up_to_one_percent():
    y, z, x = word_list(200)
    x[:2] = np.inf
    plain = compare(y, z, x)[0]
    assert (plain.dropped, plain.rho_context) == (2, pytest.approx(rho(y[2:], x[2:])))
    x[2] = -np.inf
    with pytest.raises(InputError, match="predictor of `m` is infinite for 3 of 200 words"):
        compare(y, z, x)


def test_a_result_depends_on_the_seed_but_not_on_workers_or_other_models():
    y, z, x = word_list(300)
    models = {f"shared {seed}": (z + seed, word_list(300, seed)[2]) for seed in range(6)}
    models |= {"twin": (z, x), "swapped": (x, z), "gaps": (z, np.where(y == 4, NAN, x))}
    models |= {"bent": (z**3, x), "empty": (z, x * NAN)}
    steps = []
    together = compare_all(y, models, replications=150, workers=3, advance=steps.append)
    assert list(together) == list(models)
    assert sum(steps) == 150
    for name, model in models.items():
        assert_equal(fields(together[name]), fields(compare(y, *model, replications=150)))
    assert compare(y, z, x, replications=150, seed=2)[0].low != together["twin"][0].low


def test_samples_that_share_their_draws_get_what_each_gets_alone(monkeypatch):
    lists = [word_list(words, seed) for seed, words in enumerate([90, 70, 90, 2, 2, 91])]
    lists[-1][2][5] = NAN  # This leaves it 90 words too.
    samples = [(y, {"m": (z, x), "reversed": (z, x[::-1])}) for y, z, x in lists]
    alone = [compare_all(*sample, replications=LANES, level=0.8) for sample in samples]
    drawn, steps = [], []
    monkeypatch.setattr(bootstrap, "draw_batch", lambda *a: drawn.append(a[0]) or draw_batch(*a))
    settings = BootstrapSettings(PARTIALS, LANES, level=0.8, seed=1, workers=2)
    for found, expected in zip(
        compare_in_samples(samples, settings, steps.append), alone, strict=True
    ):
        for model in expected:
            assert_equal(fields(found[model]), fields(expected[model]))
    assert drawn == [90, 70]
    assert sum(steps) == LANES


def test_a_variant_does_not_depend_on_the_others():
    data = word_list(100)
    every = fields(compare(*data, replications=20))
    for index, partial in enumerate(PARTIALS, 1):
        assert fields(compare(*data, replications=20, partials=[partial])) == every[::index][:2]


def test_an_interrupt_drops_the_waiting_batches_and_leaves_no_thread(monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    drawn = []
    monkeypatch.setattr(bootstrap, "draw_batch", lambda *a: drawn.append(a) or draw_batch(*a))
    threads = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        compare(
            *word_list(5000),
            replications=500 * LANES,
            workers=2,
            advance=interrupt,
        )
    assert len(drawn) < 100
    assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"partials": ["semipartial"]}, "did you mean `semi-partial`"),
        ({"level": 99}, "write 0.99"),
        ({"seed": -1}, "`seed` is -1"),
        ({"replications": -1}, "`replications` is -1"),
    ],
)
def test_senseless_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        compare(*word_list(10), **settings)


def test_columns_of_different_lengths_are_refused():
    with pytest.raises(InputError, match="has 2 values, but there are 3 words"):
        compare([1, 2, 3], [1, 2, 3], [1, 2])


def test_importing_loads_no_heavy_library():
    script = (
        "import sys, ngramlab.stats.comparison, ngramlab.stats.optimality;"
        "assert not {'numpy', 'numba', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
