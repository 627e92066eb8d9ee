"""Times every feature at three sizes, each against the plainest job of its group."""

import json
import shutil
import sys

import inputs
from main_path import run
from scaling import as_flags
from timing import NGRAMLAB, SCRATCH, SHARED, once

from ngramlab.registry import installed

SPEECH = SHARED / "data" / "speech"
LEMMAS = SHARED / "data/annotated/de-lemmas.txt"
LEXICONS = {
    "table": {"path": SPEECH / "ljspeech-word-durations.tsv"},
    "textgrid": {"paths": [SPEECH / "ljspeech-textgrids.tar.zst"]},
    "wikipron": {"path": SPEECH / "wikipron-deu_latn_broad.tsv"},
    "cmudict": {"path": SHARED / "samples/cmudict/cmudict-head.dict"},
}
FILTERS = {
    "dictionary": {},
    "no-numerals": {},
    "pattern": {"pattern": r"\p{L}+"},
    "word-list": {"path": LEMMAS},
    "lemma-list": {"path": LEMMAS},
    "hunspell": {"path": SHARED / "samples/hunspell/base_utf.dic"},
}
FROM_PYTHON = "import sys, ngramlab; ngramlab.words({}, tokenizer='whitespace')"


def words(corpus, *flags, output="sweep.parquet"):
    return [NGRAMLAB, "words", *as_flags(corpus), *flags, "-o", SCRATCH / output]


def names(kind):
    return [component.name for component in installed().components(kind)]


def diverse(size):
    """Copies of a text bring no new n-grams, so the largest input of the models is generated."""
    if size == "100M":
        return {"reader": "lines", "paths": [inputs.generated_text(100_000_000)]}
    return inputs.in_format("lines", size)


def readers(size):
    for reader in dict.fromkeys(["lines", *inputs.TEXT_WRITERS, *inputs.COUNT_WRITERS]):
        yield reader, words(inputs.in_format(reader, size), "--tokenizer=whitespace")
    shapes = {"8-token lines": ("lines", 8), "8-token JSONL": ("jsonl", 8)}
    shapes |= {"a document a file": ("lines", 10**9), "1,000-token files": ("text", 1000)}
    for name, (reader, tokens) in shapes.items():
        yield name, words(inputs.in_format(reader, size, tokens), "--tokenizer=whitespace")


def languages(size):
    yield "whitespace", words(inputs.untokenised("en", size), "--tokenizer=whitespace")
    for language in names("language"):
        text = {"ru": "uk", "uk": "uk", "pl": "pl", "cs": "pl"}.get(language, "en")
        yield (
            f"{language} (on {text})",
            words(inputs.untokenised(text, size), "--language", language),
        )


def models(size):
    flags = [f"--smoothing={name}" for name in dict.fromkeys(["witten-bell", *names("smoother")])]
    others = [f"--order={order}" for order in (1, 2, 4, 5, 6)]
    others += ["--weighting=model", "--weighting=normalized", "--weighting=model --order=5"]
    others += ["--min-count=3", "--direction=backward", "--measure=cch", "--shuffled"]
    others += ["--folds=16", "--folds=16 --held-out=2", "--max-tokens=100000000"]
    for flag in flags + others:
        smoothing = [] if flag in flags else flags[:1]
        yield flag, words(diverse(size), "--tokenizer=whitespace", *smoothing, *flag.split())


def interfaces(size):
    corpus = diverse(size)
    text, flags = corpus["paths"][0], [*as_flags(corpus), "--tokenizer=whitespace"]
    for suffix in ("parquet", "tsv", "csv", "xlsx")[: 3 if size == "100M" else 4]:
        yield (
            f"words to .{suffix}",
            words(corpus, "--tokenizer=whitespace", output=f"sweep.{suffix}"),
        )
    for name, given in (
        ("paths", "sys.argv[1], reader='lines'"),
        ("documents", "documents=open(sys.argv[1])"),
    ):
        yield f"Python, {name}", [sys.executable, "-c", FROM_PYTHON.format(given), text]
    yield "a spec, with report", run("sweep", corpus | {"tokenizer": "whitespace"})
    store, model = SCRATCH / "sweep.counts", SCRATCH / "sweep.model"
    yield "count", [NGRAMLAB, "count", *flags, "-o", store]
    yield "words from a store", [NGRAMLAB, "words", store, "-o", SCRATCH / "sweep.parquet"]
    shutil.rmtree(store)
    yield (
        "count --format dereko",
        [NGRAMLAB, "count", *flags, "--folds=2", "--format=dereko", "-o", store],
    )
    shutil.rmtree(store)
    yield "explain", [NGRAMLAB, "explain", "a", *flags]
    yield "train", [NGRAMLAB, "train", *flags, "-o", model]
    yield "score", [NGRAMLAB, "score", model, *as_flags(corpus)]
    yield (
        "score to a table",
        [NGRAMLAB, "score", model, *as_flags(corpus), "-o", SCRATCH / "sweep.parquet"],
    )


def analyses(size):
    """These see only the vocabulary, so they run on cached values, with every word examined."""
    corpus = inputs.untokenised("en", size) | {"language": "en"}

    def analysis(statistics=None, lexicon=None, **settings):
        lexicons = {"own": {"type": lexicon, **LEXICONS[lexicon]}} if lexicon else {}
        statistics = statistics or {"replications": 0}
        return run(
            "sweep",
            corpus,
            analyses={"a": {"filters": [], **settings}},
            lexicons=lexicons,
            statistics=statistics,
        )

    once(analysis(), cache=SCRATCH / "sweep-cache")
    yield "no filter", analysis()
    for name, settings in FILTERS.items():
        yield f"filter {name}", analysis(filters=[{"type": name, **settings}])
    for name in LEXICONS:
        yield (
            f"lexicon {name}",
            analysis(lexicon=name, filters=[{"type": "phonetic", "lexicon": "own"}]),
        )
    for name in ("graphemes", "bytes", "syllables"):
        yield f"outcome {name}", analysis(outcomes=[name])
    for name, lexicon in (("duration", "textgrid"), ("phonemes", "wikipron")):
        yield (
            f"outcome {name}",
            analysis(lexicon=lexicon, outcomes=[{"type": name, "lexicon": "own"}]),
        )
    for name in ("ranks-first", "semi-partial", "raw-residuals"):
        yield f"1,000 replications, {name}", analysis({"partial": name, "replications": 1000})


def measure(
    sizes=("novel", *inputs.SIZES), groups=(readers, languages, models, interfaces, analyses)
):
    """Return one run of each: the group's name, the feature, the size, seconds and peak bytes.

    The novel comes twice, and its later rows count, as the first may have compiled kernels.
    """
    rows = []
    for size in sizes:
        for group in groups:
            cache = SCRATCH / "sweep-cache" if group is analyses else None
            for feature, command in group(size):
                timing = once(command, cache)
                rows.append(
                    {"group": group.__name__, "feature": feature, "size": size, **timing._asdict()}
                )
                print(json.dumps(rows[-1]), file=sys.stderr)
    return rows
