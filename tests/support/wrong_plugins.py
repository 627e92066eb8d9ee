"""Components that each make one mistake that an author might make."""

import re
import threading
from concurrent import futures
from functools import cache
from itertools import count

import numpy as np
import pyarrow as pa
from pydantic import Field, PrivateAttr

import ngramlab
from ngramlab import Split, Texts


def made(interface, settings=None, **members):
    """Make a class named `wrong`. ``settings`` maps each field to its type and default."""
    namespace = {"__doc__": "Wrong.", "__module__": __name__, "name": "wrong"}
    namespace["__qualname__"] = "made.<locals>.Wrong"
    namespace["__annotations__"] = {key: kind for key, (kind, _) in (settings or {}).items()}
    defaults = {key: default for key, (_, default) in (settings or {}).items()}
    return type(interface)("Wrong", (interface,), namespace | defaults | members)


def smoother(split, settings=None, **members):
    return made(ngramlab.Smoother, settings, split=lambda _, level: split(level), **members)


def mixed(level, weight=0.5):
    return Split(weight * level.count / level.context_tokens[level.context], 1 - weight)


def forgets_types(level):
    own = (level.count - 0.5) / level.context_tokens[level.context]
    return Split(own, 0.5 / level.context_tokens)


def one_unseen_word(level):
    unseen = level.vocabulary_size - level.context_types
    own = level.count / (level.context_tokens + 1)[level.context]
    return Split(
        own, (np.maximum(unseen, 1) if level.length == 1 else 1) / (level.context_tokens + 1)
    )


def wrong_total(level):
    own = (level.continuation_count - 0.5) / level.context_tokens[level.context]
    return Split(own, 0.5 * level.context_types / level.context_tokens)


def in_32_bits(level):
    own = level.count.astype(np.int64).astype(np.int32) / (level.context_tokens + 1)[level.context]
    return Split(own, 1 / (level.context_tokens + 1))


def indexes_by_count(level):
    level.counts_of_counts[level.count.astype(int)]
    return mixed(level)


def overwrites(level):
    level.count[:] = 1


def tokenizer(tokenize, interface=ngramlab.Tokenizer, **members):
    return made(interface, tokenize=lambda _, chunks: tokenize(chunks.to_pylist()), **members)


def language(**members):
    return tokenizer(lambda chunks: [[chunk] for chunk in chunks], ngramlab.Language, **members)


def reader(read, **members):
    return made(ngramlab.Reader, read=lambda _, piece: read(piece), **members)


def bytes_of(piece):
    with piece.source.open() as file:
        return file.read()[piece.start : piece.stop]


def lines_of(piece):
    yield Texts.of(bytes_of(piece).decode(errors="replace").splitlines())


def anywhere(_, source, size):
    return [ngramlab.Piece(source, start, start + size) for start in range(0, source.size, size)]


def in_fixed_blocks(piece):
    data = bytes_of(piece)
    return (Texts(data[at : at + 4], np.zeros(0, int)) for at in range(0, len(data), 4))


def ends_in_characters(piece):
    lines = bytes_of(piece).decode().splitlines()
    yield Texts("".join(lines).encode(), np.cumsum([len(line) for line in lines]))


def by_path(piece):
    yield Texts.of([piece.source.path.read_text("utf-8", errors="replace")])


def lexicon(**columns):
    return made(ngramlab.Lexicon, load=lambda *_: pa.table(columns))


def word_filter(keep):
    return made(ngramlab.WordFilter, keep=lambda _, words: keep(words))


def outcome(measure, **members):
    return made(ngramlab.Outcome, measure=lambda _, words: measure(words), **members)


def executor(wrap, **members):
    class Pool(futures.ThreadPoolExecutor):
        def submit(self, task, *arguments):
            return super().submit(wrap(task), *arguments)

    return made(ngramlab.Executor, start=lambda _, workers: Pool(1), **members)


def swallowing(task):
    def quietly(*arguments):
        try:
            return task(*arguments)
        except ValueError:
            return None

    return quietly


def remembering(task):
    return _remembered.setdefault(task, cache(task))


def predictor(values, **members):
    return made(ngramlab.Predictor, values=lambda _, corpus: values(corpus), **members)


def bits(corpus):
    return np.log2(corpus.counts.sum() / corpus.counts)


def halves_counts(corpus):
    return np.floor_divide(corpus.counts, 2, out=corpus.counts)


def adds_by_index(corpus):
    documents = np.zeros(len(corpus.counts))
    for block in corpus.document_counts():
        documents[block.word] += 1
    return documents


def language_model(score):
    return made(ngramlab.LanguageModel, surprisals=lambda _, passages, __: score(passages))


def analysis(find):
    return made(ngramlab.Analysis, analyse=find)


def with_table(column, **findings):
    """Make an analysis that returns a table with a cell for each top."""

    def find(self, study):
        cells = [column(study.samples[0].top(top)) for top in self.tops]
        return ngramlab.Findings({"means": pa.table({"mean": cells})}, **findings)

    return analysis(find)


def lengths(sample):
    return sample.outcomes["characters"]


def mean_length(sample):
    return np.nanmean(lengths(sample))


def showing(**parts):
    return with_table(mean_length, sections=[ngramlab.Section("Means", **parts)], methods="Means.")


_remembered = {}
_calls = count(2)

#: Each mistake: the class, and what its failure must say.
WRONG = {
    "loses mass": (smoother(forgets_types), r"sum to 0\.75, not 1.*P\(a\) = own 0\.375.*: a a b"),
    "loses mass in bigrams": (
        smoother(lambda x: forgets_types(x) if x.length > 1 else mixed(x)),
        r"After `a`, the probabilities sum to 0\.83333.*P\(b \| a\).*: a b a b a c",
    ),
    "loses a little mass": (smoother(lambda x: Split(mixed(x).own, 0.4999999)), "sum to 0.9999999"),
    "one unseen word": (smoother(one_unseen_word), "sum to.*only another fold has"),
    "wrong total": (smoother(wrong_total), "sum to"),
    "negative": (smoother(lambda x: Split(mixed(x, 1.25).own, -0.25)), "weight is negative"),
    "seen is impossible": (
        smoother(lambda x: Split((x.count == 2) * 1.0, 0.0), backs_off=False),
        "was seen has a probability of 0",
    ),
    "nan": (smoother(lambda x: Split(x.count * np.nan, 0.5)), "not a finite number"),
    "never backs off": (smoother(lambda x: mixed(x, 1)), "set `backs_off"),
    "backs off after all": (smoother(mixed, backs_off=False), "although `backs_off` is false"),
    "backoff per row": (smoother(lambda x: Split(mixed(x).own, x.count)), "3 `backoff` weights"),
    "totals over a block": (
        smoother(lambda x: mixed(x, 1 / (1 + len(x.context_types)))),
        "in large blocks, but .* in small ones",
    ),
    "state": (smoother(lambda x: mixed(x, 1 / next(_calls))), "keep no state"),
    "32 bits": (smoother(in_32_bits), "repeated 8,589,934,592 times"),
    "index": (smoother(indexes_by_count), r"IndexError.*wrong_plugins\.py:\d+: level.*Corpus"),
    "writes": (smoother(overwrites), "read-only"),
    "no docstring": (smoother(mixed, __doc__=None), "no docstring"),
    "no description": (smoother(mixed, {"k": (int, Field(default=1))}), "`k` has no description"),
    "name": (smoother(mixed, name="My Idea"), "lower-case letters"),
    "aliases": (smoother(mixed, aliases="short"), "needs a comma"),
    "lock": (smoother(mixed, _lock=PrivateAttr(default_factory=threading.Lock)), "cannot pickle"),
    "ascii": (
        tokenizer(lambda s: [re.findall("[a-zA-Z]+", c) for c in s]),
        "'Straße' is cut into",
    ),
    "marks": (
        tokenizer(lambda s: [re.findall(r"\w+", c) for c in s]),
        "'हिन्दी' is cut into",
    ),
    "lowers": (tokenizer(lambda s: [[c.lower()] for c in s]), "'The' is cut into"),
    "empty token": (tokenizer(lambda s: [c.split("-") for c in s]), "empty token"),
    "skips a string": (
        tokenizer(lambda s: [[c] for c in s[1:]]),
        "one list of tokens for each",
    ),
    "neighbours": (
        tokenizer(lambda s: [list(c) if i else [c] for i, c in enumerate(s)]),
        r"'cat' gives \['cat'\] alone",
    ),
    "strips lines": (language(lower=lambda _, t: " ".join(t.lower().split())), "line feeds"),
    "lowers twice": (language(lower=lambda _, t: t.lower().replace("ß", "ßs")), "second time"),
    "code page": (language(code_page="latin-99"), "unknown encoding"),
    "misspelt": (language(syllable=lambda _, f: np.ones(len(f))), "Did you mean `syllables`"),
    "minus one": (language(syllables=lambda _, f: np.full(len(f), -1)), "has -1.0 syllables"),
    "flat lemmas": (language(lemmas=lambda _, forms: forms), "a list of strings for each word"),
    "cuts lines": (reader(lines_of, split=anywhere), r"Item \d+ of .* in \d+ pieces"),
    "cuts words": (reader(in_fixed_blocks), "must stop at white space"),
    "counts characters": (reader(ends_in_characters), "`ends` count bytes"),
    "ignores compression": (reader(by_path), r"source\.open\(\)"),
    "crashes": (reader(lambda p: [Texts.of([bytes_of(p).decode()])]), "raise ngramlab.InputError"),
    "wrong batch": (reader(lines_of, yields="tokens"), "yielded Texts, but declares tokens"),
    "reads nothing": (reader(lambda _: []), "no words"),
    "no word column": (lexicon(form=["a"]), "column `word`"),
    "capitals": (lexicon(word=["Haus"]), "'Haus' would never match"),
    "decomposed": (lexicon(word=["e\u0301"]), "would never match"),
    "repeats": (lexicon(word=["a", "a"]), "'a' has 2 rows"),
    "indices": (word_filter(lambda w: np.flatnonzero(w.counts > 3)), "not true or false for each"),
    "needs words": (word_filter(lambda w: w.counts <= w.counts.max()), "no words.*ValueError"),
    "top of batch": (word_filter(lambda w: np.arange(len(w)) < 5), "True alone, but False"),
    "infinite": (outcome(lambda w: np.full(len(w), np.inf)), "infinite"),
    "centres": (outcome(lambda w: w.counts / w.counts.sum()), "alone, but"),
    "label": (outcome(lambda w: w.counts, label=lambda _: "x"), "are properties"),
    "swallows": (executor(swallowing), "raises ValueError"),
    "remembers": (executor(remembering), "Two equal tasks"),
    "claims processes": (executor(lambda task: task, uses_processes=True), "`uses_processes`"),
    "describes nothing": (smoother(mixed, describe=lambda _: None), "`describe` returned None"),
    "describes in a sentence": (smoother(mixed, describe=lambda _: "Mixed."), "full stop"),
    "unit": (outcome(lambda w: w.counts, unit=property(lambda _: None)), "`unit` must be text"),
    "label as a method": (predictor(bits, label=lambda _: "x"), "are properties"),
    "evidence": (predictor(bits, evidence=property(lambda _: "strong")), "must be one of"),
    "grid": (predictor(bits, grid={"depth": "{}"}), "`depth`: no setting"),
    "too few values": (predictor(lambda c: bits(c)[1:]), r"returned \d+ values for \d+ words"),
    "infinite values": (predictor(lambda c: bits(c) * np.inf), "inf"),
    "changes the counts": (predictor(halves_counts), "changed `corpus.counts`|read-only"),
    "unseeded": (predictor(lambda c: np.random.default_rng().random(len(c.counts))), "seed"),
    "adds by index": (predictor(adds_by_index), "np.add.at"),
    "needs two words": (predictor(lambda c: c.counts / c.counts[1]), "tiny corpus.*IndexError"),
    "needs a corpus": (
        predictor(bits, needs_corpus=property(lambda _: False)),
        "`needs_corpus` is false",
    ),
    "scores texts": (language_model(lambda p: np.ones(len(p.texts))), "3 surprisals for"),
    "log probabilities": (language_model(lambda p: -np.ones(len(p.forms))), "negative"),
    "runs texts together": (language_model(lambda p: np.arange(len(p.forms))), "Start afresh"),
    "needs tokens": (language_model(lambda p: p.stops + 0 * p.stops[0]), "no tokens.*IndexError"),
    "returns a table": (analysis(lambda *_: pa.table({})), "not ngramlab.Findings"),
    "finds nothing": (analysis(lambda *_: ngramlab.Findings()), "are empty"),
    "unseeded draws": (with_table(lambda _: np.random.default_rng().random()), "`study.seed`"),
    "sorts in place": (with_table(lambda s: lengths(s).sort() or 1.0), "Work on copies"),
    "averages NaN": (with_table(lambda s: lengths(s).mean()), "`mean` of `means` is all NaN"),
    "ignores tops": (
        analysis(lambda _, s: ngramlab.Findings({"n": pa.table({"n": [len(s.samples[0])]})})),
        "A second `top` changes nothing",
    ),
    "needs a second word": (with_table(lambda s: s.counts[1]), "single word.*IndexError"),
    "ragged table": (
        showing(tables=[ngramlab.TextTable("T", [("a", "text")] * 3, [["x", "y"]])]),
        "3 columns, but the row",
    ),
    "chart fails": (showing(charts=[ngramlab.Chart("c", "C", lambda: 1 / 0)]), "ZeroDivisionError"),
    "no methods": (with_table(mean_length), "`Findings.methods`"),
}
