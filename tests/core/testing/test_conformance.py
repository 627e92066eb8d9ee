"""The checks catch wrong plugins, and pass the built-in ones."""

import re

import pytest

import ngramlab
from ngramlab import testing
from ngramlab.plugin.registry import installed
from support import column_formats, document_formats
from support.experiments import command
from support.wrong_plugins import WRONG

BUILT_IN = [c for c in installed().components() if c.__module__.startswith("ngramlab_plugins.")]
DOCUMENTS = [f"süß {'ab ' * n}größer w{n % 3} ende".split() for n in range(12)]
FILES = {
    "list.txt": "cat\nsit\n",
    "t.tsv": "word\tduration\tsyllables\tphonemes\nCat\t0.3\t1\t3\nsat\t0.4\t1\t3\n",
    "values.tsv": "word\tcontext_bits\ncat\t3.5\ndog\t4.5\n",
    "tiny.arpa": "\\data\\\nngram 1=5\n\n\\1-grams:\n-99\t<s>\n-0.6\t</s>\n-0.6\t<unk>\n"
    "-0.6\tcat\n-0.6\tthe\n\n\\end\\\n",
    "en.dic": "1\ncat\n",
    "en.aff": "SET UTF-8\n",
    "wikipron.tsv": "Cat\tk æ t\ncat\tk a t\n",
    "cmudict.dict": "CAT  K AE1 T\nCAT(1)  K AA1 T\n",
    "bas.csv": "word,duration,transcription\nHaus,0.3,h aU s\nhaus,0.4,h aU s\n",
    "a.par": "LHD: Partitur 1.3\nSAM: 16000\nLBD:\nORT: 0 Haus\nKAN: 0 haUs\nMAU: 0 4799 0 h\n",
    "a.TextGrid": 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n1\n<exists>\n1\n'
    '"IntervalTier"\n"words"\n0\n1\n2\n0\n0.4\n"Cat"\n0.4\n1\n"cat"\n',
}
#: For the components that have no defaults.
SETTINGS = {
    "spacy": {"language": "en"},
    "word-list": {"path": "list.txt"},
    "lemma-list": {"path": "list.txt"},
    "hunspell": {"path": "en.dic"},
    "pattern": {"pattern": "[a-z]+"},
    "phonetic": {"lexicon": "speech"},
    "phonemes": {"lexicon": "speech"},
    "duration": {"lexicon": "speech"},
    "column": {"lexicon": "speech", "column": "duration"},
    "table": {"path": "t.tsv"},
    "wikipron": {"path": "wikipron.tsv"},
    "cmudict": {"path": "cmudict.dict"},
    "bas": {"path": "bas.csv"},
    "bas-partitur": {"paths": ["a.par"]},
    "textgrid": {"paths": ["a.TextGrid"]},
    "word-class": {"classes": ["NOUN"]},
    "values": {"values": "values.tsv"},
    "saved-model": {"path": "tiny.arpa"},
}


@pytest.mark.parametrize("mistake", WRONG)
def test_a_wrong_plugin_is_caught(mistake, tmp_path):
    component, message = WRONG[mistake]
    (tmp_path / "sample.txt").write_bytes("ein Satz ist süße\nund noch einer\n".encode())
    samples = [tmp_path / "sample.txt"] if component.kind == "reader" else []
    last = testing.run_checks(component, samples)[-1]
    assert last.status == "failed"
    assert re.search(message, str(last), re.DOTALL), str(last)


def reader_with_samples(cls, folder):
    if cls.name == "tei-tokens":
        words = "".join(f'<w lemma="{word}" pos="X">{word}</w> ' for word in ("ein", "Satz"))
        (folder / "a.xml").write_text(f"<TEI><text><body><p>{words}</p></body></text></TEI>")
        return cls, folder / "a.xml"
    if write := (document_formats.WRITERS | column_formats.WRITERS).get(cls.name):
        return cls, write(DOCUMENTS, folder)
    if write := column_formats.COUNT_WRITERS.get(cls.name):
        corpus = write(DOCUMENTS, folder)
        return ngramlab.Reader.model_validate(corpus["reader"]), corpus["paths"]
    return cls, []


@pytest.mark.parametrize("cls", BUILT_IN, ids=lambda c: f"{c.kind}-{c.name}")
def test_a_built_in_plugin_passes(cls, tmp_path):
    if cls.kind == "reader":
        testing.check(*reader_with_samples(cls, tmp_path))
    else:
        if cls.name == "spacy":
            pytest.importorskip("spacy")
        if cls.name == "transformer":
            pytest.skip("needs a pretrained model; its own tests run the checks")
        for name, text in FILES.items():
            (tmp_path / name).write_bytes(text.encode())
        here = {"folder": tmp_path}
        speech = ngramlab.Lexicon.model_validate({"type": "table", "path": "t.tsv"}, context=here)
        settings = {"filters": []} if "filters" in cls.model_fields else {}
        component = cls.model_validate(settings | SETTINGS.get(cls.name, {}), context=here)
        testing.check(component, lexicons={"speech": speech})


def test_a_check_that_could_not_run_is_no_pass():
    with pytest.raises(testing.ConformanceError, match="no file to try it on"):
        testing.check(installed().find("reader", "lines"))
    result = command("plugins", "check", "lines")
    assert result.exit_code == 2
    assert "--sample" in result.output


def test_the_command_takes_settings_and_samples(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(b'{"body": "one two"}\n{"body": "three"}\n')
    result = command(
        "plugins", "check", "{type: jsonl, field: body}", "--sample", tmp_path / "a.jsonl"
    )
    assert result.exit_code == 0, result.output
    assert "1 passed, 0 failed, 0 skipped" in result.output


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("witen-bell", "did you mean `witten-bell`"),
        ("{type: additive, alpha: -1}", "must be above 0"),
        ("{alpha: 1}", "there is no component"),
        ("[a: b]", "there is no component"),
    ],
)
def test_the_command_refuses_what_names_no_component(name, message):
    result = command("plugins", "check", name)
    assert result.exit_code == 2
    assert message in result.output
