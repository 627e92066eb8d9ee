"""A file that was cut or garbled gives right values or an error that names it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ngramlab import InputError
from support.lexicons import partitur, read, textgrid

INTERVALS = [(0, 0.25, "ja"), (0.25, 0.75, "Mühle"), (0.75, 1.5, "so")]
SECONDS = {"ja": 0.25, "mühle": 0.5, "so": 0.75}
SYLLABLES = {"ja": 1, "mühle": 2, "so": 1}
SPOKEN = [("ja", "ja:", [4000]), ('M"uhle', "my:l@", [3000, 5000]), ("so", "zo:", [6000, 6000])]
FILES = {
    "long": ("textgrid", textgrid([("words", INTERVALS)]), "duration", SECONDS),
    "short": ("textgrid", textgrid([("words", INTERVALS)], long=False), "duration", SECONDS),
    "partitur": ("bas-partitur", partitur(SPOKEN), "duration", SECONDS),
    "bas": ("bas", 'ja\t9\t0.25\t1\nM"uhle\t2\t0.5\t2\nso\t4\t0.75\t1\n', "duration", SECONDS),
    "wikipron": ("wikipron", "ja\tj aː\nMühle\tm yː l ə\nso\tz oː\n", "syllables", SYLLABLES),
    "cmudict": ("cmudict", "ja Y AA1\nmühle M UW1 L AH0\nso S OW1\n", "syllables", SYLLABLES),
}


def wrong_words(folder, name, data):
    """Return the known words whose value is wrong, or None if the file was refused."""
    kind, _, column, expected = FILES[name]
    (path := folder / "damaged").write_bytes(data)
    try:
        found = read(kind, path)[column]
    except InputError as error:
        assert error.file == str(path) and error.fix
        return None
    return {word for word in expected if found.get(word) not in (None, expected[word])}


@pytest.mark.parametrize("name", FILES)
def test_cut_anywhere(tmp_path, name):
    kind, text, column, expected = FILES[name]
    data = text.encode()
    assert wrong_words(tmp_path, name, data) == set()
    assert read(kind, tmp_path / "damaged")[column] == expected
    for size in range(len(data) - 1):
        wrong = wrong_words(tmp_path, name, data[:size])
        if kind == "textgrid":
            assert wrong is None
        elif wrong:
            # These formats mark no end, so what is left of the last word can be well-formed.
            lines = data[:size].decode(errors="ignore").lower().splitlines()
            assert wrong == {"so" if kind == "bas-partitur" else lines[-1].split()[0]}


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=150)
@given(st.data())
def test_stray_bytes(tmp_path_factory, name, choose):
    data = FILES[name][1].encode()
    at = choose.draw(st.integers(0, len(data)))
    stray = choose.draw(st.sampled_from([b"\0", b"\xff", b'"', b"\\", b"%", b"$$", b"[", b"\x1b"]))
    assert not wrong_words(tmp_path_factory.getbasetemp(), name, data[:at] + stray + data[at:])


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=100)
@given(st.data())
def test_any_garbling_is_read_or_refused(tmp_path_factory, name, choose):
    data = FILES[name][1].encode()
    at = choose.draw(st.integers(0, len(data)))
    junk = choose.draw(st.binary(max_size=3) | st.text('09-.,e"\t\n ', max_size=4).map(str.encode))
    data = data[:at] + junk + data[at + choose.draw(st.integers(0, 3)) :]
    # Another digit or phone is another well-formed file, but the harm stays near the place.
    wrong = wrong_words(tmp_path_factory.getbasetemp(), name, data) or set()
    assert len(wrong) <= 1 or (b"SAM: 16000\n" not in data and name == "partitur")


@pytest.mark.parametrize("name", ["long", "short", "partitur"])
def test_a_line_that_comes_twice(tmp_path, name):
    lines = FILES[name][1].encode().splitlines(keepends=True)
    for at in range(len(lines)):
        assert not wrong_words(tmp_path, name, b"".join(lines[: at + 1] + lines[at:]))
