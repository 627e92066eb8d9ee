import pytest
from ngramlab_pitman_yor import PitmanYor

from ngramlab import testing


def test_keeps_the_contract():
    testing.check(PitmanYor)


def test_probabilities_worked_by_hand():
    model = testing.estimate(PitmanYor(discount=0.5, strength=2), ["a b a b"], order=2)

    # The tables are <s> a, a b, b a and b </s>, so the unigrams have four customers of three
    # types: a twice, b and </s> once. After a, two customers sit at one table.
    unigram_a, unigram_b = ((n - 0.5 + (2 + 0.5 * 3) / 3) / (4 + 2) for n in (2, 1))
    assert model.probability("b", "a") == pytest.approx((2 - 0.5 + 2.5 * unigram_b) / (2 + 2))
    assert model.probability("a", "a") == pytest.approx(2.5 * unigram_a / (2 + 2))
