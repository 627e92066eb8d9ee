"""One corpus written in each format of running text, and read back as lists of tokens."""

import csv
import json
from collections.abc import Callable
from pathlib import Path
from xml.sax.saxutils import escape

import ngramlab

SENTENCE_TOKENS = 20


def _write(path, parts):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(parts)
    return path


def write_text(documents, folder):
    for number, tokens in enumerate(documents, 1):
        _write(folder / "texts" / f"{number}.txt", [" ".join(tokens), "\n"])
    return folder / "texts"


def write_lines(documents, folder):
    return _write(folder / "lines.txt", (" ".join(tokens) + "\n" for tokens in documents))


def write_jsonl(documents, folder):
    records = ({"id": n, "text": " ".join(tokens)} for n, tokens in enumerate(documents, 1))
    return _write(
        folder / "corpus.jsonl", (json.dumps(r, ensure_ascii=False) + "\n" for r in records)
    )


def write_csv(documents, folder):
    path = _write(folder / "corpus.csv", ["id,text\r\n"])
    with path.open("a", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(enumerate(map(" ".join, documents), 1))
    return path


def write_parquet(documents, folder):
    import pyarrow as pa
    import pyarrow.parquet as pq

    texts = pa.array(map(" ".join, documents), pa.large_string())
    table = pa.table({"id": range(1, len(texts) + 1), "text": texts})
    folder.mkdir(parents=True, exist_ok=True)
    pq.write_table(table, folder / "corpus.parquet", row_group_size=len(texts) // 16 + 1)
    return folder / "corpus.parquet"


def write_tei(documents, folder):
    def parts():
        yield '<?xml version="1.0" encoding="UTF-8"?>\n'
        yield '<teiCorpus xmlns="http://www.tei-c.org/ns/1.0">\n'
        for number, tokens in enumerate(documents, 1):
            yield f'<TEI xml:id="d{number}"><teiHeader><title>Not text</title></teiHeader>'
            yield "<text><body><p>"
            for start in range(0, len(tokens), SENTENCE_TOKENS):
                yield f"<s>{escape(' '.join(tokens[start : start + SENTENCE_TOKENS]))}</s>"
            yield "</p></body></text></TEI>\n"
        yield "</teiCorpus>\n"

    return _write(folder / "corpus.xml", parts())


def write_leipzig(documents, folder):
    lines = (f"{n}\t{' '.join(tokens)}\n" for n, tokens in enumerate(documents, 1))
    return _write(folder / "corpus-sentences.txt", lines)


def write_wikiextractor(documents, folder):
    articles = (
        f'<doc id="{n}" url="?curid={n}" title="Title {n}">\nTitle {n}\n\n'
        f"{escape(' '.join(tokens))}\n\n</doc>\n"
        for n, tokens in enumerate(documents, 1)
    )
    return _write(folder / "AA" / "wiki_00", articles)


#: By reader: writes documents into a folder, and returns the path to give to that reader.
WRITERS: dict[str, Callable[[list[list[str]], Path], Path]] = {
    "text": write_text,
    "lines": write_lines,
    "jsonl": write_jsonl,
    "csv": write_csv,
    "parquet": write_parquet,
    "tei": write_tei,
    "leipzig": write_leipzig,
    "wikiextractor": write_wikiextractor,
}


def read_documents(reader, *paths, piece_size=1 << 30, **settings):
    """Return the documents that are not empty, cut at ASCII white space."""
    reader = ngramlab.Reader.model_validate({"type": reader, **settings})
    sources = reader.select(ngramlab.find_sources(paths))
    reader = reader.settle(sources)
    documents = []
    for source in sources:
        documents.append([])
        for piece in reader.split(source, piece_size):
            for batch in reader.read(piece):
                data, start = bytes(batch.data), 0
                for end in batch.ends:
                    documents[-1] += data[start:end].split()
                    documents.append([])
                    start = end
                documents[-1] += data[start:].split()
    return [[token.decode() for token in tokens] for tokens in documents if tokens]
