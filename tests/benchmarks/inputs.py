"""The benchmarks' inputs, each made once and kept in the scratch folder."""

import json
import random
import re
import shutil
import subprocess
import sys
from functools import cache
from itertools import accumulate, chain
from pathlib import Path

import generate
from timing import NGRAMLAB, SCRATCH, SHARED, once
from xopen import xopen

sys.path.append(str(Path(__file__).parents[1]))
from support import column_formats, document_formats

CORPORA = SHARED / "data" / "corpora"
GERMAN = sorted((CORPORA / "de").glob("*.jsonl.zst"))
TOKENISED = ["--reader=lines", "--tokenizer=whitespace"]
TEXT_WRITERS = document_formats.WRITERS | column_formats.WRITERS
COUNT_WRITERS = column_formats.COUNT_WRITERS
#: The largest is ten copies of the usual input, except where the number of types matters.
SIZES = {"novel": 150_000, "10M": 10_000_000, "100M": 100_000_000}
COPIES = {"100M": 10}


def made(name, make):
    """Return an input's path, after calling ``make`` with it unless that was done before."""
    path, receipt = SCRATCH / name, SCRATCH / f"{name}.made"
    if not receipt.exists():
        SCRATCH.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(path, ignore_errors=True)
        make(path)
        receipt.touch()
    return path


def german_text():
    script = SHARED / "peers" / "tokenize_corpus.py"
    return made(
        "de.txt", lambda to: subprocess.run([sys.executable, script, to, *GERMAN], check=True)
    )


def generated_text(tokens):
    return made(f"generated-{tokens}.txt", lambda to: generate.write_text(to, tokens))


def paper_folds(types, batches_per_fold):
    """Return the folder of 16 xz folds, and their number of rows."""
    folder = made(
        f"folds-{types}", lambda to: generate.write_paper_folds(to, types, batches_per_fold)
    )
    return folder, int((folder / "rows").read_text())


def raw_texts(language):
    with xopen(next((CORPORA / language).iterdir()), encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


@cache
def english(tokens):
    """Return the first novels' chapters as lists of tokens."""
    token = re.compile(r"[^\W\d_]+|[,.;?!]")
    documents = [[sys.intern(t) for t in token.findall(text)] for text in raw_texts("en")]
    totals = accumulate(map(len, documents))
    return [d for d, total in zip(documents, totals, strict=True) if d and total <= tokens]


def _copied(name, size, write):
    """Write a corpus of one of the SIZES; ``write`` returns its part of a corpus spec."""

    def make(folder):
        folder.mkdir()
        if size in COPIES:
            settings = _copied(name, "10M", write)
            for i in range(COPIES[size]):
                for path in map(Path, settings["paths"]):
                    (folder / str(i)).mkdir(exist_ok=True)
                    copy = shutil.copytree if path.is_dir() else shutil.copy
                    copy(path, folder / str(i) / path.name)
            settings["paths"] = sorted(folder.glob("?/*"))
        else:
            settings = write(SIZES[size], folder)
        (folder / ".corpus.json").write_text(json.dumps(settings, default=str))

    return json.loads((made(f"{name}-{size}", make) / ".corpus.json").read_text())


def in_format(reader, size, document_tokens=None):
    """Return the settings of the English corpus in a format, in documents of a given length."""

    def write(tokens, folder):
        documents = english(tokens)
        if document_tokens:
            words = list(chain(*documents))
            documents = [
                words[i : i + document_tokens] for i in range(0, len(words), document_tokens)
            ]
        if reader in COUNT_WRITERS:
            return COUNT_WRITERS[reader](documents, folder)
        return {"reader": reader, "paths": [TEXT_WRITERS[reader](documents, folder)]}

    return _copied(f"{reader}-{document_tokens or 'chapters'}", size, write)


def untokenised(language, size):
    """Return the settings of a language's own text, repeated if it has too little."""

    def write(tokens, folder):
        texts = [" ".join(text.split()) for text in raw_texts(language)] * 6
        totals = accumulate(text.count(" ") * 1.2 for text in texts)
        kept = [text for text, total in zip(texts, totals, strict=True) if total <= tokens]
        (folder / "text.txt").write_text("\n".join(kept), encoding="utf-8")
        return {"reader": "lines", "paths": [folder / "text.txt"]}

    return _copied(f"raw-{language}", size, write)


def diverse(size):
    """Return a text with a document a line. Copies bring no new n-grams, so 100M is generated."""
    if size == "100M":
        return generated_text(SIZES[size])
    return in_format("lines", size, 1000)["paths"][0]


def in_ten_groups(size):
    """Return the ``diverse`` text as JSON Lines, with a field `group`."""

    def write(path):
        with Path(diverse(size)).open(encoding="utf-8") as lines, path.open("w") as file:
            for number, line in enumerate(lines):
                print(json.dumps({"group": f"g{number % 10}", "text": line}), file=file)

    return made(f"groups-{size}.jsonl", write)


def reading_times(size):
    """Return a table of made-up reading times, with a row for each hundredth token of a size."""

    def write(path):
        words, chance = chain(*english(SIZES["10M"])), random.Random(1)
        with path.open("w", encoding="utf-8") as file:
            print("item", "position", "word", "frequency", "RT", sep="\t", file=file)
            for number, word in zip(range(SIZES[size] // 100), words, strict=False):
                numbers = round(chance.gauss(10, 3), 2), round(chance.gauss(300, 50))
                print(*divmod(number, 50), word, *numbers, sep="\t", file=file)

    return made(f"times-{size}.tsv", write)


def trained_model():
    """Return a trigram model of 10 million English tokens."""
    command = [NGRAMLAB, "train", diverse("10M"), *TOKENISED, "-o"]
    return made("english.model", lambda to: once([*command, to]))
