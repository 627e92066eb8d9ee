"""Projections from a sample, and the refusal of a run that cannot fit."""

import gzip
import shutil
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ngramlab import InputError
from ngramlab.corpus.inputs import resolve
from ngramlab.engine import needs
from ngramlab.engine.values import levels_for
from ngramlab.estimation.table import NgramTable
from ngramlab.io.sources import Source
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.spec.corpus import CorpusSpec
from support.engines import engine_with, lines_corpus, zipf_documents

DOCUMENTS = zipf_documents(3000, 5000, 1000)


@pytest.mark.parametrize("compressed", [False, True])
def test_a_sample_projects_the_tokens_and_types(tmp_path, monkeypatch, compressed):
    monkeypatch.setattr(needs, "_SAMPLE_BYTES", 8 * 2**20)
    path = lines_corpus(tmp_path / "a.txt", DOCUMENTS * 4).paths[0]
    if compressed:
        path = tmp_path / "b.txt.gz"
        path.write_bytes(gzip.compress((tmp_path / "a.txt").read_bytes(), 1))
    with engine_with() as engine:
        projected = engine.needs(CorpusSpec(paths=path, reader="lines"), [NgramSettings()])
    assert projected.tokens == pytest.approx(4 * sum(map(len, DOCUMENTS)), rel=0.2)
    assert projected.types == pytest.approx(5000, rel=0.1)


def test_the_projected_disk_holds_a_small_run_whose_counts_stay_raw(tmp_path):
    spec, model = lines_corpus(tmp_path / "a.txt", DOCUMENTS), NgramSettings()
    with engine_with(cache_dir=tmp_path / "cache") as engine:
        projected = engine.needs(spec, [model]).disk

        def used(job, corpus, counts):
            levels_for(job, NgramTable.of(job, counts, 1), [model])
            return sum(entry.bytes for entry in engine.runner.cache.entries())

        actual = engine.work_on_counts(engine.read(spec), model, "measuring the disk", used)
    assert projected == pytest.approx(actual, rel=0.2)


def test_a_run_that_cannot_fit_on_the_disk_says_so_first(tmp_path, monkeypatch):
    nearly_full = shutil.disk_usage(tmp_path)._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    with engine_with() as engine, pytest.raises(InputError, match="1 MB are free"):
        engine.read(lines_corpus(tmp_path / "a.txt", DOCUMENTS))


def packed_corpus(folder, kind, lines):
    text = "\n".join(lines).encode()
    if kind == "parquet":
        pq.write_table(pa.table({"text": lines}), path := folder / "a.parquet")
    elif kind == "gzip named .txt":
        (path := folder / "a.txt").write_bytes(gzip.compress(text))
    elif kind == "parquet in zip":
        path = folder / "a.zip"
        with zipfile.ZipFile(path, "w") as archive, archive.open("a.parquet", "w") as member:
            pq.write_table(pa.table({"text": lines}), member, compression="none")
    else:
        with zipfile.ZipFile(path := folder / "a.zip", "w") as archive:
            if kind == "gzip in zip":
                archive.writestr("a.txt", gzip.compress(text))
            else:
                archive.writestr("a.txt", text, zipfile.ZIP_DEFLATED)
    return CorpusSpec(paths=path, reader="parquet" if "parquet" in kind else "lines")


@pytest.mark.parametrize("kind", ["gzip named .txt", "parquet", "zip", "gzip in zip"])
def test_a_packed_corpus_that_cannot_fit_is_refused_whatever_its_name(tmp_path, monkeypatch, kind):
    lines = ["the cat sat on the mat " * 10] * 10_000
    spec, model = packed_corpus(tmp_path, kind, lines), NgramSettings(order=2)
    free = 50 * spec.paths[0].stat().st_size
    assert free < 4 * 60 * len(lines)  # Not even the tokens' ids would fit.
    usage = shutil.disk_usage(tmp_path)._replace(free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with engine_with() as engine, pytest.raises(InputError, match="MB are free"):
        needs.check_disk(engine.runner, resolve(spec), [model])


@pytest.mark.parametrize(("kind", "is_read_whole"), [("zip", False), ("parquet in zip", True)])
def test_a_large_member_of_an_archive_is_sampled(tmp_path, monkeypatch, kind, is_read_whole):
    monkeypatch.setattr(needs, "_SAMPLE_BYTES", 2**20)
    added, add = [], needs.SegmentWriter.add
    monkeypatch.setattr(
        needs.SegmentWriter, "add", lambda self, batch: (added.append(batch), add(self, batch))
    )
    lines = [f"{number} " + "unquestionably " * 999 for number in range(2000)]
    with engine_with() as engine:
        projected = engine.needs(packed_corpus(tmp_path, kind, lines), [NgramSettings()])
    assert projected.tokens == pytest.approx(2000 * 1000, rel=0.2)
    assert (sum(len(batch.ends) for batch in added) > len(lines) / 2) == is_read_whole


def test_few_of_many_tiny_files_are_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(needs, "_MOST_FILES", 20)
    (folder := tmp_path / "texts").mkdir()
    for number in range(200):
        (folder / f"{number}.txt").write_text("one two three four five")
    inputs = resolve(CorpusSpec(paths=folder, reader="lines"))
    opened, stored = set(), Source.stored
    monkeypatch.setattr(Source, "stored", lambda self: opened.add(self.path) or stored(self))
    with engine_with() as engine:
        projected = needs.estimate_needs(engine.runner, inputs, [NgramSettings()])
    assert len(opened) == 20
    assert projected.tokens == pytest.approx(200 * 5, rel=0.25)


def test_plain_text_that_surely_fits_is_not_sampled(tmp_path, monkeypatch):
    spec = lines_corpus(tmp_path / "a.txt", DOCUMENTS)
    usage = shutil.disk_usage(tmp_path)._replace(free=50 * spec.paths[0].stat().st_size)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    monkeypatch.setattr(needs, "estimate_needs", lambda *_: pytest.fail("it was sampled"))
    with engine_with() as engine:
        needs.check_disk(engine.runner, resolve(spec), [NgramSettings(order=2)])
