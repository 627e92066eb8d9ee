"""Each line of the manual's tables for users of other toolkits runs, and does its job."""

import csv
import json
import pickle
import re
import shlex
import subprocess
import warnings
from collections import Counter
from math import log10
from pathlib import Path

import pytest
from click.testing import CliRunner

import ngramlab
from ngramlab.cli import main
from support import kenlm

HOW_TO = Path(__file__).parents[1] / "docs" / "how-to"
PAGE = (HOW_TO / "from-other-toolkits.md").read_text(encoding="utf-8")
LINES = re.findall(r"(?m)^\|.*\| `([^`]+)` \|$", PAGE)
SENTENCE = "one of the sons"
LOG10_OF_A_BIT = log10(0.5)


def run_command(line):
    """Run a line in this process, doing the shell's part for `$TOK`, `<` and `>`."""
    _, *arguments = shlex.split(line.replace("$TOK", re.search(r'TOK="(.*)"', PAGE)[1]))
    files = {}
    while arguments[-2] in ("<", ">"):
        *arguments, sign, name = arguments
        files[sign] = Path(name)
    given = files["<"].read_bytes() if "<" in files else None
    done = CliRunner().invoke(main, arguments, input=given)
    assert done.exit_code == 0, (line, done.stderr, done.exception)
    if ">" in files:
        files[">"].write_bytes(done.stdout_bytes)


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    """Run all the lines in a folder of their own, and yield the variables that they set."""
    chapters = ngramlab.testing.read_documents(ngramlab.Reader.model_validate("demo"))[:12]
    sentences = [one.strip() for words in chapters for one in " ".join(words).split(" . ")]
    text, dev = sentences[::2], sentences[1::8]
    names = {"ngramlab": ngramlab, "pickle": pickle, "sentence": SENTENCE, "text": text}
    records = (json.dumps({"id": f"d{i}", "text": one}) for i, one in enumerate(dev))
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        patch.chdir(tmp_path_factory.mktemp("toolkits"))
        for name, lines in {"text": [*text, SENTENCE], "dev": dev, "crawl.jsonl": records}.items():
            Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        Path("words").write_text("the\nof\nand\n")
        Path("counts").write_text("<s> a\t2\n<s> a b\t2\na b </s>\t2\n")
        for line in LINES:
            if line.startswith("ngramlab "):
                run_command(line)
            else:
                exec(line, names)
        yield names


def table(name):
    with Path(name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def perplexity(model):
    return ngramlab.score(model, "dev", reader="lines").perplexity


def test_every_row_has_a_line():
    assert len(LINES) == len(re.findall(r"(?m)^\| (?!Task )", PAGE))


def test_training(done):
    lines = [["<s>", *one.split(), "</s>"] for one in [*done["text"], SENTENCE]]
    trigrams = Counter(" ".join(one[i : i + 3]) for one in lines for i in range(len(one) - 2))
    assert {row["ngram"]: int(row["count"]) for row in table("out.tsv")} == trigrams
    assert {row["ngram"] for row in table("found.tsv")} == {
        t for t in trigrams if t[:7] == "one of "
    }
    kept = sum(count > 1 for count in trigrams.values())
    assert f"ngram 3={kept}\n" in Path("pruned.arpa").read_text(encoding="utf-8")
    words = {
        name: ngramlab.load_model(f"{name}.model").words.to_pylist()
        for name in ("listed", "sized", "letters", "counted")
    }
    assert (words["listed"], len(words["sized"])) == (["and", "of", "the"], 20)
    assert (set(map(len, words["letters"])), words["counted"]) == ({1}, ["a", "b"])


def test_every_form_of_a_model_has_its_perplexity(done):
    exact = perplexity("m.model")
    for name in ("m.arpa", "binary.model", "back.arpa"):
        assert perplexity(name) == pytest.approx(exact, rel=1e-5)
    for name in ("small.model", "direct.model"):
        assert perplexity(name) == pytest.approx(exact, rel=5e-3)
    assert perplexity("mixed.model") <= min(exact, perplexity("pruned.arpa")) * (1 + 1e-6)
    assert f"{exact:.6f}" in Path("summary.txt").read_text()


def query(model, level):
    with Path("dev").open("rb") as dev:
        arguments = [kenlm.program("query"), "-v", level, model]
        return subprocess.run(arguments, stdin=dev, capture_output=True, check=True).stdout.decode()


def test_scores_are_kenlms(done):
    totals = re.findall(r"Total: (\S+) OOV: (\d+)", query("m.arpa", "sentence"))
    expected = [(pytest.approx(float(total), rel=1e-5), unknown) for total, unknown in totals]
    for rows in map(table, ("sentences.tsv", "documents.tsv")):
        assert [(float(row["bits"]) * LOG10_OF_A_BIT, row["unknown"]) for row in rows] == expected
    words = re.findall(r"=\d+ (\d+) (\S+)\t", query("m.arpa", "word"))
    expected = [(order, pytest.approx(float(log), abs=1e-5)) for order, log in words]
    for rows in map(table, ("tokens.tsv", "entropy.tsv")):
        ours = [(row["matched_order"], float(row["surprisal"]) * LOG10_OF_A_BIT) for row in rows]
        assert ours == expected
    mixed = re.search(r"including OOVs:\s+(\S+)", query("mixed.arpa", "summary"))[1]
    assert perplexity("mixed.arpa") == pytest.approx(float(mixed), rel=1e-5)


def test_python(done):
    bits = sum(done["tokens"]["surprisal"].to_pylist())
    assert done["log10"] == pytest.approx(bits * LOG10_OF_A_BIT)
    assert done["probability"] == pytest.approx(2 ** done["log2"])
    assert len(done["sent"]) < 1000
    assert pickle.loads(done["sent"]).score(SENTENCE) == done["log10"]
    assert done["known"]
    assert done["fitted"].words.to_pylist() == sorted(SENTENCE.split())
    assert all(word in done["model"] for word in done["drawn"])
