"""Small corpora for checks and unit tests, read by the real engine into a cache of their own."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ngramlab import progress
from ngramlab.corpus.inputs import resolve
from ngramlab.engine.engine import Engine
from ngramlab.io.blocks import read_text
from ngramlab.io.sources import Piece, find_sources
from ngramlab.plugin.language import Language
from ngramlab.plugin.predictor import CorpusOutline
from ngramlab.resources import Resources
from ngramlab.spec.corpus import CorpusSpec
from ngramlab.study.corpus_view import OpenCorpus, SizeView

#: The vocabulary of the made-up documents, the most frequent first.
_WORDS = """the of and a to in it was she that cat on with they sat by house little water before
morning dog river never garden through children window remember old mountain sea across everything
fox yesterday book understand village sky beautiful road afternoon neighbourhood naïve café"""


def trial_documents(samples: Sequence[Path] = ()) -> list[str]:
    """Return 16 short documents of English words in random order, and the samples' texts."""
    random, words = np.random.default_rng(1), _WORDS.split()
    weights = 1 / np.arange(1, len(words) + 1)

    def sentence() -> str:
        drawn = random.choice(words, random.integers(3, 12), p=weights / weights.sum())
        return " ".join(drawn).capitalize() + "."

    documents = [" ".join(sentence() for _ in range(3 + number % 7)) for number in range(16)]
    for source in find_sources(samples) if samples else ():
        documents.append(b"".join(block.data for block in read_text(Piece(source))).decode())
    return documents


@contextmanager
def private_resources() -> Iterator[tuple[Resources, Path]]:
    """Yield limits with an empty cache, and a folder for files. Both are deleted afterwards."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        limits = {"cache_dir": folder / "cache", "workers": 1, "memory": "1GB"}
        with progress.showing(progress.Display()):
            yield Resources.model_validate({**limits, "executor": "threads"}), folder


def saved(documents: Iterable[str], folder: Path) -> list[Path]:
    """Save each document as a file, so that a language model can get it as it was written."""
    texts = [documents] if isinstance(documents, str) else list(documents)
    paths = [folder / f"{number:06}.txt" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    return paths


@contextmanager
def open_corpus(
    documents: Iterable[str], language: Language | str, view: type[SizeView] = SizeView
) -> Iterator[SizeView]:
    """Yield the view that a predictor would get of these documents."""
    with private_resources() as (resources, folder), Engine(resources) as engine:
        spec = CorpusSpec.model_validate({"paths": saved(documents, folder), "language": language})
        inputs = resolve(spec)
        corpus = engine.read(spec, resolved=inputs)
        outline = CorpusOutline(inputs.rules.language, inputs.rules.lowercase, True, True)
        yield view(outline, OpenCorpus(engine, corpus, inputs), corpus.folds)
