import random
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ngramlab import InputError, Language
from ngramlab.io.tables.reading import read_table
from support.saved_tables import HEADER, ROWS, WAYS, parquet, save, workbook

NAN = float("nan")


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.txt", **settings):
        return read_table(save(tmp_path / name, content), **settings)

    return read


@pytest.mark.parametrize("settings", [{}, {"columns": HEADER}, {"header": None}], ids=str)
@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_saving_gives_the_same_table(read, way, settings):
    table = read(WAYS[way], way, **{"usual_names": ["word"], **settings})
    words = table.words("word", Language.model_validate("de")).to_pylist()
    found = zip(words, table.numbers("count"), table.numbers("rt"), strict=True)
    assert list(found) == [(word.lower(), count, rt) for word, count, rt in ROWS]


@pytest.mark.parametrize(
    ("content", "settings", "expected"),
    [
        ("w\tn\na\t1.234\nb\t1.234.567\n", {}, [1234, 1234567]),
        ("w;n\na;1.234,5\nb;−2\n", {}, [1234.5, -2]),
        ('w,n\na,"1,234.5"\nb,+1e-3\n', {}, [1234.5, 0.001]),
        ("w\tn\na\t1\u00a0234\nb\t1'000\n", {}, [1234, 1000]),
        ("w\tn\na\t1.234\nb\t0.567\n", {}, [1.234, 0.567]),
        ("w\tn\tm\na\t1.234\t1,5\nb\t7\t2\n", {}, [1234, 7]),
        ("w\tn\na\t1.234\nb\t7\n", {"decimal": ","}, [1234, 7]),
        ("w\tn\na\t1.234\nb\t7\n", {"decimal": "."}, [1.234, 7]),
        ("w;n\na;1,234\nb;2,500\n", {}, [1.234, 2.5]),
        ("w,n\na,1.234\nb,2.500\n", {}, [1.234, 2.5]),
        ("w,n\na,NA\nb,\nc,#N/A\nd,-Inf\ne\n", {}, [NAN, NAN, NAN, -np.inf, NAN]),
        (workbook(s=[["w", "n"], ["a", 1.125], ["b", "NA"], ["c", 2]]), {}, [1.125, NAN, 2]),
        ("w;n;m\na;12,345;1,5\nb;7;2\n", {}, [12.345, 7]),
        ("w;n;m\na;1,200;1,5\nb;900;2\n", {"decimal": "."}, [1200, 900]),
        ("w,n\n,-\na,1\n", {}, [NAN, 1]),
        ("w,n\n-,-\na,1\n", {}, [NAN, 1]),
        ("w,n\n(a),-\na,1\n", {}, [NAN, 1]),
        ("n w\n  12 der\n   3 die\n", {}, [12, 3]),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_numbers(read, content, settings, expected):
    np.testing.assert_array_equal(read(content, **settings).numbers("n"), expected)


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("w\tn\na\t7\nb\t1.234\n", 3, "`1.234` may have a decimal mark or a thousands"),
        ("w\tn\na\t12.345\nb\t1.234\n", 2, "thousands"),
        ("w\tn\na\t12,345\nb\t1,234\n", 2, "thousands"),
        ("w;n\na;12.345\nb;1.234\n", 2, "thousands"),
        ("w;n;m\na;12,345;1,5\nb;1,200;2\nc;900;3\n", 2, "thousands"),
        ("w,n,m\na,1.200,1.5\nb,900,2\n", 2, "thousands"),
        ("```csv\nw,n\n,-\na,1\nb,\n" + "c,2\n" * 30 + "d,x\n```\n", 36, "`x` is not a number"),
        ("w,n\n,ms\nb,1\nc,2\n", 2, "`ms` is not a number"),
        (workbook(s=[["w", "n"], ["[text]", "[1/s]"], ["a", 1], ["b", 2]]), 2, "is not a number"),
        ("a,1\nw,n\nb,2\n", 1, "stands above the header"),
        ("w,n\na,ms\nb,1\nc,2\n", 2, "`ms` is not a number"),
        ("m,n\n1 s,12 ms\n2,1\n3,2\n", 2, "`12 ms` is not a number"),
        (r"{\rtf1\ansi n\par 1}", None, "Rich Text Format"),
        ("A title\n\nw;n\n\na;1,5\nb;2.5\n", 6, "another decimal mark"),
        ('w,n\n"a\nb",1\nc,12 ms\n', 4, "`12 ms` is not a number"),
        ("w,n\nHaus,1,5\nMaus,2,5\n", 2, "has 3 cells, but the table has 2 columns"),
        ("id,n\n1,1,5\n2,2,5\n", 2, "has 3 cells, but the table has 2 columns"),
        ("w\tn\na\t1\nb 2\nc\t3\n", 3, "has 2 columns"),
        ('w,n\na,1\n",2\nb,3\n', 3, "never closed"),
        ("w,n,m\na,1,2\nb,3", 3, "ends in the middle of a row"),
        ("w,n,n\na,1,2\n", 1, "2 columns are called"),
        ("w,m\na,1\n", 1, "no column `n`"),
        ("w,n\nä,1\nö,2\n".encode() + "ü,3\n".encode("cp1252"), 4, "not valid UTF-8"),
        ("w,n\n".encode("utf-8-sig") + "ü,3\n".encode("cp1252"), 2, "not valid UTF-8"),
        ("w,n\na,1\n".encode("utf-16-le"), None, "UTF-16 without its mark"),
        (b"", None, "empty"),
        (b"\xef\xbb\xbf", None, "empty"),
        (workbook(s=[["w", "n"], [], ["a", 1.125], ["b", "1,5"]]), 4, "another decimal mark"),
        (workbook(a=[["n"], [1]], b=[["n"], [2]]), None, "any of the sheets a, b"),
        (workbook(a=[["n"], [1]])[:-30], None, "not a readable workbook"),
        (parquet()[:-30], None, "not readable Parquet"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_cannot_be_read_for_sure_is_refused(read, caplog, content, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(content, columns=["n"]).numbers("n")
    assert caught.value.file.endswith("t.txt")
    assert caught.value.line == line
    assert caught.value.fix
    assert not caplog.records


@pytest.mark.parametrize(
    ("code_page", "word"), [("cp1250", "źdźbło"), ("cp1251", "їжак"), ("cp1254", "ışığı")]
)
def test_old_code_pages(read, code_page, word):
    table = read(f"w\n{word}\n".encode(code_page), code_page=code_page)
    assert table.text("w").to_pylist() == [word]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["```", "a", "b", "```"], ["a", "b"]),
        (["Here it is:", "", "~~~text", "a", "b", "~~~", "Good luck!", ""], ["a", "b"]),
        (["```", "a", "```", "b"], ["```", "a", "```", "b"]),
        (["```", "a"], ["```", "a"]),
    ],
)
def test_a_code_fence_is_no_word(read, lines, words, end):
    assert read(end.join(lines), header=None).text(1).to_pylist() == words


@pytest.mark.parametrize(
    ("content", "settings", "words"),
    [
        ('w\tn\n""""\t1\na\t2\n', {}, ['"', "a"]),
        ('w\tn\n""""\t1\n"\t2\n', {}, ['""""', '"']),
        ('w\tn\n""""\t1\na\t2\n', {"quoting": False}, ['""""', "a"]),
        ('w\n""""\na\n', {}, ['"', "a"]),
    ],
)
def test_four_quotation_marks_are_one_unless_others_are_words(read, content, settings, words):
    assert read(content, **settings).text("w").to_pylist() == words


def test_rare_white_space_stays_inside_a_word(read):
    words = ["a\u00a0b", "a\u2028b", "a\vb", "a\x85b", "a\fb"]
    for extra in ("", "short\n"):
        table = read("w\tn\n" + "".join(f"{word}\t1\n" for word in words) + extra)
        assert table.text("w").to_pylist()[:5] == words


def test_a_sheet_is_chosen_by_name(read):
    book = workbook(First=[["n"], [1]], Second=[["n"], [2]])
    assert read(book, sheet="second").numbers("n").tolist() == [2]


def test_columns_in_the_names_of_a_data_sets_folders(read):
    table = read({"size=half/0.parquet": parquet(ROWS[:1])}, "set")
    assert table.text("size").to_pylist() == ["half"]


def test_the_parts_of_a_data_set_are_read_in_the_order_of_their_numbers(read):
    parts = {f"part.{n}.parquet": parquet([("a", n, 0.5)]) for n in range(12)}
    assert read(parts, "set").numbers("count").tolist() == list(range(12))


@pytest.mark.parametrize("header", ["log.freq,Log_Freq", "Log_Freq,log.freq"])
def test_of_two_similar_columns_the_one_spelt_as_asked_is_found(read, header):
    table = read(f"{header}\n1,2\n")
    assert table.find(["log.freq"]) == "log.freq"
    assert table.find(["absent", "Log_Freq"]) == "Log_Freq"


def use(path):
    with suppress(InputError):
        table = read_table(path, header=None)
        assert table.text_columns() == sorted(table.text_columns())
        for column in range(1, len(table.names) + 1):
            assert len(table.text(column)) == len(table)
            with suppress(InputError):
                assert len(table.numbers(column)) == len(table)


@pytest.mark.parametrize("way", [way for way in WAYS if way != "folder"])
def test_cut_and_garbled_files_never_crash(tmp_path, way):
    whole, dice = save(tmp_path / way, WAYS[way]).read_bytes(), random.Random(way)
    for _ in range(25):
        data = bytearray(whole[: dice.choice([len(whole), dice.randrange(1, len(whole))])])
        for _ in range(dice.randrange(4)):
            data[dice.randrange(len(data))] = dice.choice(b'"\t\n\r,;\\ 0a\0\xff\xc3')
        use(save(tmp_path / way, bytes(data)))


@given(st.lists(st.text('"\t\n\r,;\\ 1.a', max_size=40), min_size=4, max_size=4))
def test_any_jumble_of_signs_is_read_or_refused(tmp_path_factory, texts):
    for text in texts:
        use(save(tmp_path_factory.getbasetemp() / "jumble.csv", text))
