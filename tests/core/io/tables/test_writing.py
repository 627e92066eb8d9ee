import csv

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ngramlab import InputError
from ngramlab.io.tables import writing
from ngramlab.io.tables.reading import read_table
from ngramlab.io.tables.writing import check_table_path, write_table

FORMATS = ["parquet", "tsv", "csv", "xlsx"]
WORDS = ['"', "=1+1", "'=", "-", "@a", "null", "NA", "#", ",", ";", '"a"', "ä", "<r>&</r>", "007"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_tables_are_read_back(tmp_path, suffix):
    n = len(WORDS)
    columns = {"word": WORDS, "count": range(n), "bits": [1.125] * n, "gap": [np.nan] + [2.0] * 13}
    write_table(path := tmp_path / f"t.{suffix}", pa.table(columns))
    table = read_table(path)
    assert table.text("word").to_pylist() == WORDS
    for name in ("count", "bits", "gap"):
        np.testing.assert_array_equal(table.numbers(name), columns[name])


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_table_without_rows_keeps_its_header(tmp_path, suffix):
    write_table(path := tmp_path / f"t.{suffix}", pa.table({"word": ["a"], "n": [1]})[:0])
    assert (read_table(path).names, len(read_table(path))) == (["word", "n"], 0)


@pytest.mark.parametrize("suffix", ["tsv", "csv"])
@given(st.lists(st.tuples(st.text("\"'\\,;=-#aä1", min_size=1), st.floats()), min_size=1))
def test_text_formats_are_exact(tmp_path_factory, suffix, rows):
    words, values = map(list, zip(*rows, strict=True))
    path = tmp_path_factory.getbasetemp() / f"exact.{suffix}"
    write_table(path, pa.table({"word": words, "bits": values}))
    table = read_table(path, columns=["word", "bits"])
    assert table.text("word").to_pylist() == words
    np.testing.assert_array_equal(table.numbers("bits"), values)


def test_tsv_is_plain_and_has_no_negative_zero(tmp_path, capsysbinary):
    table = pa.table({"word": ['"', "=ä"], "bits": [-0.0, 0.1 + 0.2]})
    write_table(tmp_path / "t.tsv", table)
    write_table("-", table)
    expected = 'word\tbits\n"\t0.0\n=ä\t0.30000000000000004\n'.encode()
    assert (tmp_path / "t.tsv").read_bytes() == capsysbinary.readouterr().out == expected
    write_table(tmp_path / "t.parquet", table)
    assert not np.signbit(pq.read_table(tmp_path / "t.parquet")["bits"]).any()


def test_spreadsheets_get_no_formula(tmp_path):
    table = pa.table({"=word": ["=1+1", "+a", "@a", "-a"]})
    write_table(tmp_path / "t.csv", table)
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[0] for row in csv.reader(file)] == ["'=word", "'=1+1", "'+a", "'@a", "'-a"]
    write_table(tmp_path / "t.xlsx", table)
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells[:2]] == [("=word", "s"), ("=1+1", "s")]


def test_a_workbook_keeps_every_digit_of_a_long_id(tmp_path):
    ids = [999_999_999_999_999, 1_234_567_890_123_456_789, -(2**53) - 1]
    write_table(tmp_path / "t.xlsx", pa.table({"id": ids}))
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"][1:]
    assert [cell.value for cell in cells] == [ids[0], str(ids[1]), str(ids[2])]


@pytest.mark.parametrize(
    ("name", "words", "cause"),
    [
        ("t.tsv", ["a\tb"], "holds a tab"),
        ("t.xlsx", ["a" * 40_000], "characters in a cell"),
        ("t.xlsx", ["a"] * 5, "rows that Excel can hold"),
    ],
)
def test_a_failure_leaves_the_earlier_file(tmp_path, monkeypatch, name, words, cause):
    monkeypatch.setattr(writing, "MAX_EXCEL_ROWS", 5)
    (tmp_path / name).write_text("earlier")
    with pytest.raises(InputError, match=cause):
        write_table(tmp_path / name, pa.table({"word": words}))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("t.doc", "which kind"), ("folder.tsv", "is a folder"), ("file/t.tsv", "is a file")],
)
def test_impossible_outputs_are_refused_beforehand(tmp_path, name, cause):
    (tmp_path / "folder.tsv").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=cause):
        check_table_path(tmp_path / name)
