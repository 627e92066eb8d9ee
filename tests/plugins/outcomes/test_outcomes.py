import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from ngramlab import InputError, Language, Outcome, Words
from support.lexicons import lexicon, partitur, saved

TABLE = "Word,Duration,Syllables,Phonemes,RT,note\nMühle,0.4,2,4,610,x\nja,0.2,7,2,fast,y\n"


def measure(outcome, forms, language="de", **lexicons):
    forms = pa.array(forms, pa.large_string())
    words = Words(forms, np.ones(len(forms), int), Language.model_validate(language), lexicons)
    return Outcome.model_validate(outcome).measure(words)


@pytest.fixture
def norms(tmp_path):
    return lexicon("table", saved(tmp_path, "norms.csv", TABLE))


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [("characters", [4, 5, 2, 2]), ("graphemes", [4, 3, 1, 1]), ("bytes", [5, 15, 3, 8])],
)
def test_lengths(outcome, expected):
    assert_array_equal(measure(outcome, ["maße", "किताब", "n̩", "🇩🇪"]), expected)
    assert len(measure(outcome, [])) == 0


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [
        ({"type": "duration"}, [0.2, np.nan, 0.4]),
        ({"type": "syllables"}, [7, np.nan, 2]),
        ({"type": "phonemes"}, [2, np.nan, 4]),
        ({"type": "column", "column": "PHONEMES"}, [2, np.nan, 4]),
    ],
)
def test_values_come_from_the_lexicon_alone(norms, outcome, expected):
    outcome = outcome | {"lexicon": "norms"}
    assert_array_equal(measure(outcome, ["ja", "nein", "mühle"], norms=norms), expected)
    assert len(measure(outcome, [], norms=norms)) == 0


def test_syllables_from_spelling():
    assert_array_equal(measure("syllables", ["ja", "mühle", "ameise"]), [1, 2, 3])
    with pytest.raises(InputError, match="no rules for syllables"):
        measure("syllables", [], "generic")


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("durations", "`norms` has no column `durations`\nFix: did you mean `Duration`"),
        ("rt", r"norms\.csv:3: in the column `RT`, `fast` is not a number"),
    ],
)
def test_a_bad_column_is_found_before_there_are_words(norms, column, message):
    with pytest.raises(InputError, match=message):
        measure({"type": "column", "lexicon": "norms", "column": column}, [], norms=norms)


def test_foreign_sampa_spoils_syllables_but_not_durations(tmp_path):
    speech = lexicon("bas-partitur", saved(tmp_path, "a.par", partitur([("up", "Vp", [1600])])))
    assert measure({"type": "duration", "lexicon": "s"}, ["up"], s=speech) == [0.1]
    with pytest.raises(InputError, match=r"a\.par:5: `Vp` is not in the SAMPA of `de`"):
        measure({"type": "syllables", "lexicon": "s"}, [], s=speech)


def test_a_column_can_fall_with_surprisal():
    settings = {"type": "column", "lexicon": "norms", "column": "accuracy"}
    assert not Outcome.model_validate(settings).falls_with_surprisal
    falling = Outcome.model_validate(settings | {"falls": True})
    assert (falling.label, falling.falls_with_surprisal) == ("accuracy", True)
