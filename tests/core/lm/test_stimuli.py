from math import log2

import pyarrow as pa
import pytest

from ngramlab import InputError, score_stimuli
from support.exact_smoothing import ExactModel
from support.experiments import command
from support.plain_model import START, count_ngrams
from support.trained import trained

pytestmark = pytest.mark.filterwarnings("ignore:The model does not know")

TEXT = "kapitel eins . der bär schläft . der mann sieht den bär . die frau sieht den mann ."
ORACLE = ExactModel(count_ngrams([TEXT.split()], 3), "witten-bell")
TABLE = """\
item,condition,region,note
01,a,Der Mann,=x
01,a,sieht,NA
01,a,,
01,a,den Wolf.,1.50
01,b,Der Bär,
01,b,schläft.,
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("stimuli") / "m.model"
    trained([TEXT], path, language="de", smoothing="witten-bell")
    return path


def bits(before, words, oracle=ORACLE):
    history, total = tuple(before.split() if isinstance(before, str) else before), 0
    for word in words.split():
        total -= log2(oracle.probability(word, history[-2:]))
        history += (word,)
    return total


EXPECTED = [
    bits(".", "der mann"),
    bits("der mann", "sieht"),
    None,
    bits("mann sieht", "den wolf ."),
    bits(".", "der bär"),
    bits("der bär", "schläft ."),
]


def scored(model, regions, items=None, **settings):
    table = pa.table({"item": items or [1] * len(regions), "region": regions})
    return score_stimuli(model, table, text="region", by="item", **settings)[
        "surprisal"
    ].to_pylist()


@pytest.mark.parametrize(
    "saved",
    [
        TABLE.encode(),
        ("Stimuli\n\n" + TABLE).replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        TABLE.replace(",", "\t").replace("ä", "a\u0308").encode("utf-16"),
    ],
    ids=["plain", "Excel", "UTF-16"],
)
def test_regions_get_their_values_beside_the_users_columns(path, tmp_path, saved):
    (tmp_path / "s.csv").write_bytes(saved)
    table = score_stimuli(path, tmp_path / "s.csv", text="Region", by=["item", "condition"])
    table = table.to_pydict()
    assert table["item"] == ["01"] * 6
    assert table["note"][:2] + table["note"][3:4] == ["=x", "NA", "1.50"]
    assert table["surprisal"] == pytest.approx(EXPECTED)
    assert table["unigram_bits"][0] == pytest.approx(bits("", "der") + bits("", "mann"))
    assert table["matched_order"] == [2, 3, None, 1, 2, 3]
    assert table["unknown"] == [False, False, None, True, False, False]
    assert table["tokens"] == [2, 1, 0, 3, 2, 2]


def test_the_command_prints_the_table(path, tmp_path):
    (tmp_path / "s.csv").write_bytes(TABLE.encode())
    result = command("score", path, tmp_path / "s.csv", "--text=region", "--by=item,condition")
    header, *rows = (line.split("\t") for line in result.stdout.splitlines())
    assert header[:5] == ["item", "condition", "region", "note", "surprisal"]
    assert [float(row[4]) if row[4] else None for row in rows] == pytest.approx(EXPECTED)
    assert "needs --text" in command("score", path, tmp_path / "s.csv", "--by=item").stderr


def test_an_item_may_start_as_a_document(path):
    expected = [bits((START, START), "der mann")]
    assert scored(path, ["Der Mann"], start="document") == pytest.approx(expected)


@pytest.mark.parametrize("stop", [" .", ""])
def test_where_documents_are_sentences_an_item_starts_as_they_do(stop):
    sentences = [(sentence + stop).split() for sentence in TEXT[:-2].split(" . ")]
    oracle = ExactModel(count_ngrams(sentences, 3), "witten-bell")
    model = trained(sentences, smoothing="witten-bell")
    assert scored(model, ["Der Mann"]) == pytest.approx([bits((START, START), "der mann", oracle)])


def test_the_rows_of_an_item_need_not_be_together(path):
    actual = scored(
        path, ["Der Mann", "Der Bär", "sieht", "schläft."], ["1", "ä", "１ ", "a\u0308"]
    )
    assert actual == pytest.approx([EXPECTED[row] for row in (0, 4, 1, 5)])


def test_items_without_words_disturb_no_other(path):
    actual = scored(path, [None, " ", "Der Mann", None], [1, 2, 2, 3])
    assert actual == pytest.approx([None, None, EXPECTED[0], None])
    assert scored(path, [""]) == [None]


def test_an_item_repeated_for_each_participant_is_refused(path):
    with pytest.raises(InputError, match="row 5: an item begins again"):
        scored(path, ["Der Mann", "sieht", "Der Bär", "schläft."] * 2, [1, 1, 2, 2] * 2)


def test_a_row_without_its_item_is_refused(path):
    with pytest.raises(InputError, match="row 2: the column `item` is empty"):
        scored(path, ["Der Mann", "sieht"], [1, None])


def test_a_column_of_the_users_is_never_replaced(path):
    with pytest.warns(UserWarning, match="ours is `surprisal_2`"):
        table = score_stimuli(path, pa.table({"w": ["Der Mann"], "Surprisal": [7]}), text="w")
    assert table["Surprisal"].to_pylist() == [7]
    assert table["surprisal_2"].to_pylist() == pytest.approx(EXPECTED[:1])
