"""Writes documents, given as lists of tokens, in each column format. Shares no code with ngramlab.

``WRITERS`` take the documents and a folder, and return the file. ``COUNT_WRITERS`` return the
corpus spec that reads what they wrote; in formats without documents, each is one sentence.
"""

import gzip
import lzma
from collections import Counter
from functools import partial
from xml.sax.saxutils import escape

SENTENCE = 20
QUICK_XZ = partial(lzma.open, preset=1)


def _open(path, opener=open):
    path.parent.mkdir(parents=True, exist_ok=True)
    return opener(path, "wt", encoding="utf-8", newline="\n")


def _sentences(document):
    return (document[start : start + SENTENCE] for start in range(0, len(document), SENTENCE))


def write_conllu(documents, folder):
    with _open(folder / "corpus.conllu") as file:
        for number, document in enumerate(documents):
            file.write(f"# newdoc id = d{number}\n")
            for sentence in _sentences(document):
                rows = [
                    f"{place}\t{word}\t{word}\tNOUN\tNN\t_\t0\tdep\t_\t_\n"
                    for place, word in enumerate(sentence, 1)
                ]
                file.write(f"# text = {' '.join(sentence)}\n{''.join(rows)}\n")
    return folder / "corpus.conllu"


def write_vertical(documents, folder):
    with _open(folder / "corpus.vrt") as file:
        for number, document in enumerate(documents):
            file.write(f'<text id="d{number}">\n')
            for sentence in _sentences(document):
                rows = escape("".join([f"{word}\tNN\t{word}\n" for word in sentence]))
                file.write(f"<s>\n{rows}</s>\n")
            file.write("</text>\n")
    return folder / "corpus.vrt"


def count(documents, order, starts, ends):
    """Count the n-grams of the non-empty documents between the given markers."""
    counts = Counter()
    for document in filter(None, documents):
        padded = [*starts, *document, *ends]
        counts.update(zip(*(padded[shift:] for shift in range(order)), strict=False))
    return counts


def _numbered(documents):
    words = dict.fromkeys(word for document in documents for word in document)
    numbers = {word: number for number, word in enumerate(words)}
    return numbers, [[numbers[word] for word in document] for document in documents]


def _write_key(path, numbers):
    with _open(path) as file:
        file.writelines(f"{word}\t{number}\n" for word, number in numbers.items())
        file.write("«START»\t-1\n«END»\t-2\n")


def write_dereko(documents, folder, order=3, folds=1):
    numbers, numbered = _numbered(documents)
    _write_key(folder / "key.tsv", numbers)
    for fold in range(folds):
        with _open(folder / "folds" / f"fold{fold + 1}.tsv.xz", QUICK_XZ) as file:
            for ids, n in count(numbered[fold::folds], order, [-1] * (order - 1), [-2]).items():
                file.write("\t".join(map(str, [*ids, n])) + "\n")
    return {"reader": {"type": "dereko", "key": folder / "key.tsv"}, "paths": [folder / "folds"]}


def write_derekogram(documents, folder, order=3):
    """Each word is its own lemma, under another id. Documents are padded in full on both sides."""
    numbers, numbered = _numbered(documents)
    _write_key(folder / "token_keys.01.tsv", numbers)
    _write_key(folder / "lemma_keys.01.tsv", {word: n + 7 for word, n in numbers.items()})
    for length in range(1, order + 1):
        name = f"{length}-gram-token-lemma-pos-freqs-with-punctuation.01.tsv.xz"
        with _open(folder / name, QUICK_XZ) as file:
            for ids, n in count(numbered, length, [-1] * length, [-2] * length).items():
                words = [f"{i}\t{i}\t«STARTEND»" if i < 0 else f"{i}\t{i + 7}\tNN" for i in ids]
                file.write("\t".join([*words, str(n)]) + "\n")
    return {"reader": "derekogram", "paths": [folder]}


def _spelt(documents, length, start, end):
    counts = count(documents, length, [start], [end])
    return sorted((" ".join(words), n) for words, n in counts.items())


def write_web1t(documents, folder, order=3):
    for length in range(1, order + 1):
        rows = _spelt(documents, length, "<S>", "</S>")
        half = len(rows) // 2
        shards = {f"{length}gm-0000": rows[:half], f"{length}gm-0001": rows[half:]}
        for name, shard in ({"vocab": rows, "vocab_cs": rows} if length == 1 else shards).items():
            with _open(folder / f"{length}gms" / f"{name}.gz", gzip.open) as file:
                file.writelines(f"{words}\t{n}\n" for words, n in shard)
        with _open(
            folder / f"{length}gms" / (f"{length}gm.idx" if length > 1 else "total")
        ) as file:
            file.write(f"{length}gm-0000.gz\ta\n" if length > 1 else "12\n")
    return {"reader": "web1t", "paths": [folder]}


def write_google_books(documents, folder, order=3, version=3):
    """One match is from 1900 and the rest from 2000. Every n-gram comes again with a tag."""
    for length in range(1, order + 1):
        with _open(folder / f"{length}-00000-of-00001") as file:
            for words, n in _spelt(documents, length, "_START_", "_END_"):
                years = [(1900, 1), (2000, n - 1)][:n]
                for text in (words, f"{words}_NOUN"):
                    if version == 2:
                        file.writelines(f"{text}\t{year}\t{k}\t1\n" for year, k in years)
                    else:
                        file.write(text + "".join(f"\t{year},{k},1" for year, k in years) + "\n")
        with _open(folder / f"totalcounts-{length}") as file:
            file.write(" \t1900,5,1,1\t\n")
    return {"reader": "google-books", "paths": [folder]}


def write_srilm(documents, folder, order=3):
    rows = [row for n in range(1, order + 1) for row in _spelt(documents, n, "<s>", "</s>")]
    with _open(folder / "corpus.counts") as file:
        file.writelines(f"{words}\t{n}\n" for words, n in sorted(rows))
    return {"reader": "srilm", "paths": [folder / "corpus.counts"]}


WRITERS = {"conllu": write_conllu, "vertical": write_vertical}
COUNT_WRITERS = {
    "dereko": write_dereko,
    "derekogram": write_derekogram,
    "web1t": write_web1t,
    "google-books": write_google_books,
    "srilm": write_srilm,
}
