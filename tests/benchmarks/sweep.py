"""Times every feature at three sizes, and at one of them through each of its interfaces."""

import json
import sys
from importlib.resources import files

import inputs
from main_job import as_flags
from studies import run
from tables import markdown
from timing import NGRAMLAB, SCRATCH, SHARED, TABLE, warm
from toolkit import piped

COMMAND, PYTHON, SPEC = "command", "Python", "spec"
#: What an interface adds hardly depends on the input, so all of them are timed at one size.
ALL_INTERFACES_AT = "10M"
CALL = """
import json, sys, ngramlab
function, arguments, settings = json.loads(sys.argv[1])
getattr(ngramlab, function)(*arguments, **settings)
"""
WHITESPACE = {"tokenizer": "whitespace"}
#: Formats with a file for each document, and about the tokens in a file of a real corpus.
FILE_TOKENS = {"subtitles": 7000, "chat": 3000, "tagged": 2300, "bnc": 27_000}
#: Formats in which 100 million tokens take gigabytes of disk.
_WIDE_FORMATS = ("conllu", "vertical", "derekogram", "google-books", "srilm")
SPEECH, LEMMAS = SHARED / "data/speech", SHARED / "data/annotated/de-lemmas.txt"
LEXICONS = {
    "table": {"path": SPEECH / "ljspeech-word-durations.tsv"},
    "textgrid": {"paths": [SPEECH / "ljspeech-textgrids.tar.zst"]},
    "wikipron": {"path": SPEECH / "wikipron-deu_latn_broad.tsv"},
}
FILTERS = {
    "ordinary-words": {},
    "dictionary": {},
    "lemma-list": {"path": LEMMAS},
    "hunspell": {"path": files("spylls.hunspell.data") / "en/en_US.dic"},
}


def flags_for(settings):
    flags = []
    for name, value in settings.items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            flags.append(flag)
        else:
            flags.append(f"{flag}={json.dumps(value) if isinstance(value, dict) else value}")
    return flags


def in_python(function, *arguments, **settings):
    return [sys.executable, "-c", CALL, json.dumps([function, arguments, settings], default=str)]


def called(function, *arguments, **settings):
    """Return the commands that call one function: on the command line, and in Python."""
    spread = [one for given in arguments for one in (given if isinstance(given, list) else [given])]
    return {
        COMMAND: [NGRAMLAB, function, *spread, *flags_for(settings)],
        PYTHON: in_python(function, *arguments, **settings),
    }


def words(corpus, **model):
    """Return the commands for a per-word table. The spec's has the cheapest of analyses."""
    model = {"smoothing": "witten-bell"} | model
    others = {name: value for name, value in corpus.items() if name not in ("paths", "reader")}
    spec = {
        "corpus": corpus,
        "models": {"model": model},
        "analyses": {"length": {"filters": [], "top": [1000]}},
        "statistics": {"replications": 0, "cross_check": False},
    }
    return {
        COMMAND: [NGRAMLAB, "words", *as_flags(corpus), *flags_for(others | model), "-o", TABLE],
        PYTHON: in_python("words", output=TABLE, **corpus, **model),
        SPEC: run("sweep", spec),
    }


def study(spec):
    def from_python():
        return in_python("run", run("sweep", spec)()[-1])

    return {COMMAND: run("sweep", spec), PYTHON: from_python}


def readers(size):
    names = dict.fromkeys(["lines", *inputs.TEXT_WRITERS, *inputs.COUNT_WRITERS])
    for name in names:
        if size == "100M" and name in _WIDE_FORMATS:
            continue
        tokens = FILE_TOKENS.get(name)
        feature = f"`{name}`, in files of {tokens:,} tokens" if tokens else f"`{name}`"
        yield feature, words(inputs.in_format(name, size, tokens) | WHITESPACE)
    yield (
        "`jsonl`, in documents of 8 tokens",
        words(inputs.in_format("jsonl", size, 8) | WHITESPACE),
    )


def languages(size):
    english = inputs.untokenised("en", size)
    yield "`whitespace`", words(english | WHITESPACE)
    for language, text in {"en": "en", "de": "en", "fr": "en", "pl": "pl", "uk": "uk"}.items():
        corpus = inputs.untokenised(text, size) | {"language": language}
        yield f"`{language}`, on text in `{text}`", words(corpus)
    yield "`en`, `unit: lemma`", words(english | {"language": "en", "unit": "lemma"})
    yield "`characters`", words(english | {"tokenizer": "characters"})


def models(size):
    corpus = {"paths": [inputs.diverse(size)], "reader": "lines"} | WHITESPACE
    yield "A Witten-Bell trigram model", words(corpus)
    for change in (
        {"smoothing": "modified-kneser-ney"},
        {"weighting": "model"},
        {"order": 5},
        {"shuffled": True},
        {"cross_validated": True},
        {"cross_validated": True, "order": 5},
    ):
        yield f"`{' '.join(flags_for(change))}`", words(corpus, **change)


def toolkit(size):
    text, novel = inputs.diverse(size), inputs.diverse("novel")
    exact, other, compact, arpa = (
        SCRATCH / f"sweep{end}" for end in (".model", "-2.model", "-compact.model", ".arpa")
    )
    corpus = {"reader": "lines"} | WHITESPACE
    yield "`train`", called("train", text, output=exact, **corpus)
    for change in ({"max_vocabulary": 5000}, {"direction": "backward"}):
        feature = f"`train {flags_for(change)[0]}`"
        yield feature, called("train", text, output=other, **corpus, **change)
    yield "`train --prune=0,1,1`", called("train", text, output=other, prune="0,1,1", **corpus)
    yield "`train --compact`", called("train", text, output=compact, compact=True, **corpus)
    yield "`train` to ARPA", called("train", text, output=arpa, **corpus)
    from_pipe = piped([NGRAMLAB, "train", "-", *inputs.TOKENISED, "-o", "-"], text, arpa)
    yield "`train` from pipe to pipe", {COMMAND: from_pipe}
    yield "`convert` from ARPA", called("convert", arpa, output=SCRATCH / "sweep-3.model")
    yield "`convert` to ARPA", called("convert", exact, output=arpa)
    yield "`convert --compact`", called("convert", exact, output=compact, compact=True)
    mixture = SCRATCH / "sweep-mixture.model"
    yield "`mix`", called("mix", [exact, other], tune=novel, output=mixture, reader="lines")
    for name, model in {"": exact, ", compact": compact, ", a mixture": mixture}.items():
        yield f"`score`{name}", called("score", model, text, reader="lines")
    for change in ({"per": "token"}, {"per": "document"}):
        feature = f"`score {flags_for(change)[0]}`"
        yield feature, called("score", exact, text, output=TABLE, reader="lines", **change)
    with_entropy = called("score", exact, novel, output=TABLE, reader="lines", entropy=True)
    yield "`score --entropy`, of the novel", with_entropy
    yield "`ngrams`", called("ngrams", text, output=TABLE, **corpus)
    yield "`ngrams --pattern`", called("ngrams", text, output=TABLE, pattern="a * *", **corpus)
    columns = {"outcome": "RT", "predictor": "frequency", "by": "item", "position": "position"}
    yield "`regress`", called("regress", inputs.reading_times(size), lags=2, **columns)
    for path in SCRATCH.glob("sweep*.model"):
        path.unlink()
    arpa.unlink()


def studies(size):
    corpus = {"paths": [inputs.in_ten_groups(size)], "language": "en"} | WHITESPACE
    trigram, length = {"cross_validated": True}, {"filters": [], "top": [1000, 5000]}

    def with_(*, corpus=corpus, analysis=length, **models):
        models = models or {"trigram": trigram}
        return study({"corpus": corpus, "models": models, "analyses": {"analysis": analysis}})

    yield "A cross-validated trigram model", with_()
    yield "An in-sample one, with its cross-check", with_(trigram={})
    yield "Ten groups of the corpus", with_(corpus=corpus | {"group_by": "group"})
    for name in ("contextual-diversity", "dispersion"):
        yield f"`{name}`", with_(predictor={"type": name})
    saved = inputs.trained_model()
    yield "`saved-model`", with_(predictor={"type": "saved-model", "path": saved})
    neural = {"type": "transformer", "model": "distilbert/distilgpt2", "max_tokens": 3000}
    yield "`transformer`: distilgpt2 on 3,000 tokens", with_(predictor=neural)
    of_words = {"type": "regression", "filters": [], "top": [5000], "controls": ["frequency"]}
    yield "A regression on words", with_(analysis=of_words)
    tokens = {"text": "word", "by": "item", "position": "position", "outcome": "RT"}
    tokens["path"] = inputs.reading_times(size)
    of_tokens = {"type": "regression", "tokens": tokens, "lags": 2}
    yield (
        "A regression on reading times",
        with_(analysis=of_tokens, trigram={"smoothing": "kneser-ney"}),
    )


def word_data(size):
    """These see only the vocabulary, which ten copies of a text do not enlarge."""
    corpus = inputs.untokenised("en", size) | {"language": "en"}

    def analysis(lexicon=None, **settings):
        spec = {
            "corpus": corpus,
            "models": {"bigram": {"order": 2}},
            "analyses": {"all words": {"filters": [], **settings}},
            "lexicons": {"own": {"type": lexicon, **LEXICONS[lexicon]}} if lexicon else {},
            "statistics": {"replications": 0, "cross_check": False},
        }
        return {COMMAND: run("sweep", spec)}

    yield "No filter", analysis()
    for name, settings in FILTERS.items():
        yield f"The filter `{name}`", analysis(filters=[{"type": name, **settings}])
    in_lexicon = [{"type": "phonetic", "lexicon": "own"}]
    for name in LEXICONS:
        yield f"The lexicon `{name}`", analysis(name, filters=in_lexicon)
    yield "The outcome `syllables`", analysis(outcomes=["syllables"])


#: For each group, a function that yields its features at a size, and the sizes to time.
GROUPS = {
    "studies": (studies, inputs.SIZES),
    "toolkit": (toolkit, inputs.SIZES),
    "models": (models, inputs.SIZES),
    "readers": (readers, inputs.SIZES),
    "languages": (languages, inputs.SIZES),
    "word-data": (word_data, ["novel", "10M"]),
}


def section(group):
    """Run each feature of a group once, and return a table of the times."""
    features, sizes = GROUPS[group]
    timings = {}
    for size in sizes:
        for feature, commands in features(size):
            for interface, command in commands.items():
                if interface == COMMAND or size == ALL_INTERFACES_AT:
                    column = size if interface == COMMAND else f"{size}, {interface}"
                    timings.setdefault(feature, {})[column] = timing = warm(command)
                    print(feature, column, timing, sep="\t", file=sys.stderr, flush=True)
    columns = list(dict.fromkeys([*sizes, *next(iter(timings.values()))]))
    rows = [[name, *(str(own.get(c, "")) for c in columns)] for name, own in timings.items()]
    return markdown(["Feature", *columns], rows)
