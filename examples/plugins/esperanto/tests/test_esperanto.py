from math import isnan

import pytest
from ngramlab_esperanto import Esperanto

from ngramlab import testing


@pytest.mark.parametrize("x_system", [False, True])
def test_keeps_the_contract(x_system):
    testing.check(Esperanto(x_system=x_system))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ĉu vi aŭdis?", "ĉu vi aŭdis ?"),
        ("de l’ mond'.", "de l' mond' ."),
        ("Diru 'jes'!", "diru ' jes ' !"),
        ("S-ro Blanka, k.t.p.", "s-ro blanka , k.t.p."),
        ("la 3-a, je 2,5...", "la 3-a , je 2,5 ..."),
    ],
)
def test_tokens(text, words):
    assert testing.tokenize(Esperanto(), text) == words.split()


def test_the_x_system_is_read_only_if_asked_for():
    assert testing.tokenize(Esperanto(x_system=True), "CXiujxauxde") == ["ĉiuĵaŭde"]
    assert testing.tokenize(Esperanto(), "Linux") == ["linux"]


def test_syllables():
    words = testing.make_words(["familio", "ankaŭ", "ĉiuj", "mond'"])
    assert Esperanto().syllables(words.forms).tolist() == [4, 2, 2, 1]


def test_foreign_words_and_numbers_have_no_count():
    words = testing.make_words(["new", "3-a", "ktp"])
    assert all(map(isnan, Esperanto().syllables(words.forms)))
