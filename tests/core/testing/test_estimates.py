from itertools import product

import pytest

import ngramlab
from ngramlab import testing
from support.experiments import WORKED
from support.plain_model import END, START, PlainModel, count_ngrams

MARKERS = {"<s>": START, "</s>": END}


def smoother(name):
    return ngramlab.Smoother.model_validate(name)


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("name", ["witten-bell", "kneser-ney"])
def test_every_probability_is_that_of_exact_fractions(name, order):
    model = testing.estimate(smoother(name), WORKED, order)
    oracle = PlainModel(count_ngrams(map(str.split, WORKED), order), name)
    for *context, word in product(*[["<s>", *"abcd"]] * (order - 1), [*"abcd", "</s>"]):
        history = tuple(MARKERS.get(w, w) for w in context)
        expected = float(oracle.probability(MARKERS.get(word, word), history))
        assert model.probability(word, " ".join(context)) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["witten-bell", "kneser-ney"])
def test_levels_are_labelled_with_their_ngrams(name):
    levels = testing.estimate(smoother(name), WORKED).levels
    found = {
        tuple(MARKERS.get(w, w) for w in ngram): count
        for one in levels
        for ngram, count in zip(one.ngrams, one.level.count, strict=True)
        if len(ngram) == 3
    }
    expected = count_ngrams(map(str.split, WORKED), 3)
    hidden = (START, START) if name == "kneser-ney" else None
    assert found == {ngram: n for ngram, n in expected.items() if ngram[:2] != hidden}


def test_a_question_that_the_model_cannot_answer_is_refused():
    model = testing.estimate(smoother("witten-bell"), WORKED)
    with pytest.raises(ValueError, match="needs 2 words"):
        model.probability("a", "b")
    with pytest.raises(ValueError, match="no word 'z'"):
        model.probability("z", "a b")
