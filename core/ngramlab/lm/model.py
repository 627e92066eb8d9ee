"""The n-gram model that users query, in words and texts."""

from __future__ import annotations

import pickle
import secrets
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from math import log10
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from ngramlab.corpus.markers import END_ID, FIRST_WORD_ID, START_ID
from ngramlab.corpus.text_rules import TextRules, completed
from ngramlab.errors import Advice, InputError, Setting
from ngramlab.io.output import check_output
from ngramlab.lazy import Array, Floats
from ngramlab.lm import model_file
from ngramlab.lm.cells import NOTHING
from ngramlab.lm.compact.tree import CompactTree
from ngramlab.lm.loading import load_tree
from ngramlab.lm.mixture import Mixture
from ngramlab.lm.one_sentence import SentenceScorer
from ngramlab.lm.phrases import NO_HISTORY, Phrase, PhraseEncoder, Word
from ngramlab.lm.saving import (
    check_form,
    is_printed,
    models_from_files,
    replacing_model,
    scratch_folder,
    write_tree,
)
from ngramlab.lm.token_ids import Sequences, ids_of, tokenized, written_tokens
from ngramlab.lm.tree import Header, Tree, surprisal
from ngramlab.native.strings import as_strings
from ngramlab.plugin.corpus_data import Passages
from ngramlab.plugin.reader import END, START
from ngramlab.resources import Resources
from ngramlab.runtime.budget import Budget
from ngramlab.spec.document import validated

#: Other tools take words as they stand between white space.
_FOREIGN_RULES = {"language": "generic", "tokenizer": "whitespace", "lowercase": False}
_LOG10_PER_BIT = -log10(2)
#: A sample without a limit of its own stops here, as a model may never draw END.
_LONGEST_SAMPLE = 10_000


class NgramModel:
    """An n-gram model to query, from ``ngramlab.train`` or ``ngramlab.load_model``.

    Words are lower-cased if the model's corpus was. Nothing is put in front of a context: begin it
    with ``ngramlab.START`` for the start of a document. ``<s>`` and ``</s>`` stand for START and
    END too, unless the model has them as words. Any number of threads may share a model.

    Phrases are always in the order of the text. For a backward model, a context is what *follows*
    the word, and may end in END; the word that is predicted last is START.
    """

    def __init__(
        self,
        source: Tree | Callable[[], Tree],
        rules: Mapping[str, Any] | None = None,
        file: Path | None = None,
        encoding: str | None = None,
    ) -> None:
        """Wrap a tree, or a function that loads it when it is first needed.

        ``rules`` replace the model's own text rules. ``encoding`` is that of an ARPA ``file``.
        """
        self._source, self._given_rules = source, dict(rules or {})
        #: The file that the model was opened from or trained into, if any.
        self.file = file and file.resolve()
        self._encoding, self._file_version = encoding, self.file and _file_version(self.file)
        if file:
            models_from_files.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the file's path, so that processes share it. Without a file, pickle the arrays."""
        if self.file and self._file_version and self._file_version == _file_version(self.file):
            rules = pickle.dumps(self._given_rules)
            return _reopened, (self.file, self._file_version, rules, self._encoding)
        tree = self.tree
        return _from_arrays, (tree.form, tree.header, tree.arrays(), self._given_rules)

    @property
    def tree(self) -> Tree:
        """The model in word ids. It is no part of the public interface."""
        if not isinstance(self._source, Tree):
            self._source = self._source()
        return self._source

    @property
    def order(self) -> int:
        """The number of words in the longest n-grams."""
        return self.tree.header.order

    @property
    def direction(self) -> Literal["forward", "backward"]:
        """Whether a word is predicted from the words before it, or from those after it."""
        return self.tree.header.direction

    @property
    def is_compact(self) -> bool:
        """Whether the model has the compact form, with quantised values."""
        parts = self.tree.leaves if isinstance(self.tree, Mixture) else [self.tree]
        return all(isinstance(part, CompactTree) for part in parts)

    @property
    def smoothing(self) -> dict[str, Any] | None:
        """The smoother's ``type`` and settings; ``None`` for another tool's file."""
        return self.tree.header.smoothing

    @property
    def weights(self) -> list[float]:
        """For a mixture, the weight of each model that it mixes; for any other model, ``[1.0]``."""
        return list(self.tree.weights) if isinstance(self.tree, Mixture) else [1.0]

    @cached_property
    def rules(self) -> TextRules:
        """The ``language``, ``tokenizer`` and ``lowercase`` with which text is read."""
        given, saved = self._given_rules, self.tree.header.rules
        if "language" in given:  # A language brings its own tokeniser.
            given = {"tokenizer": None} | given
        try:
            return validated(TextRules, (completed(saved) if saved else _FOREIGN_RULES) | given)
        except InputError as error:
            raise InputError(
                f"text cannot be read as it was for this model: {error.cause}",
                fix=Advice(
                    "supply what is missing, or give a {} or {} in its place.",
                    Setting("language"),
                    Setting("tokenizer"),
                ),
            ) from None

    @property
    def words(self) -> pa.Array:
        """The words that the model knows, in order of their code points."""
        vocabulary = self.tree.vocabulary
        return vocabulary.words.filter(self.tree.known[vocabulary.ids])

    def __contains__(self, word: Word) -> bool:
        return bool(self.tree.known[self._history([word])[-1]])

    def __repr__(self) -> str:
        name = (self.smoothing or {"type": "from ARPA"})["type"]
        if self._is_backward:
            name += ", backward"
        if self.is_compact:
            name += ", compact"
        return f"<NgramModel of order {self.order}, {name}, {len(self.words):,} words>"

    def tokenize(self, text: str) -> list[str]:
        """Cut text into words as the training corpus was."""
        tokens = tokenized(self.rules, as_strings([text])).tokens
        return list(self.rules.normalize(tokens).to_pylist())

    def score(self, sentence: Phrase, bos: bool = True, eos: bool = True) -> float:
        """Return the log10 probability of a sentence, as KenLM's method of this name does.

        With ``bos`` it follows START, and with ``eos`` END follows it. A call has little overhead,
        so this suits a loop over many sentences.
        """
        return _LOG10_PER_BIT * self._scorer.bits(self._sentence(sentence, bos, eos))

    def perplexity(self, sentence: Phrase) -> float:
        """Return a sentence's perplexity. Its END is a token, and so are unknown words."""
        ids = self._sentence(sentence, bos=True, eos=True)
        return float(np.exp2(self._scorer.bits(ids) / (len(ids) - 1)))

    def probability(self, word: Word, context: Phrase = ()) -> float:
        """Return P(word | context). An unsmoothed model gives NaN after an unseen context."""
        return float(self._probability_of_one(word, context)[0])

    def surprisal(self, word: Word, context: Phrase = ()) -> float:
        """Return -log2 P(word | context)."""
        return float(surprisal(self._probability_of_one(word, context))[0])

    def probabilities(self, ngrams: Iterable[Phrase]) -> Floats:
        """Return for each n-gram the probability of its last word after the others.

        Under a backward model, it is that of its first word before the others.
        """
        ids, ends = self._encoder.phrases(ngrams, "n-gram")
        if not np.diff(ends).all():
            raise InputError(f"n-gram {np.diff(ends).argmin() + 1} has no words")
        stream, at = Sequences.of(ids, ends[:-1], [NOTHING])
        return self._look_up(stream, at[ends[1:] - 1])

    def entropies(self, contexts: Iterable[Phrase]) -> Floats:
        """Return for each context the entropy of the next word, in bits.

        The outcomes are the known words, END, and the unknown word as one.
        """
        ids, ends = self._encoder.phrases(contexts, "context")
        # Each context gets a word to follow it, which does not matter.
        ids, ends = np.insert(ids, ends[1:], END_ID), ends + np.arange(len(ends))
        stream, at = Sequences.of(ids, ends[:-1], [NOTHING])
        return self.tree.entropies(stream, at[ends[1:] - 1])

    def surprisals(self, ngrams: Iterable[Phrase]) -> Floats:
        """Return for each n-gram the bits of its last word after the others."""
        return surprisal(self.probabilities(ngrams))

    def score_passages(
        self, passages: Passages, *, score_unknown: bool = True, backward: bool = False
    ) -> Floats:
        """Return the bits of each token of some texts. No END is scored.

        Words between spaces are scored as stimuli are: each gets the sum of its tokens under this
        model's rules. A corpus's tokens are taken as they are, and each text starts as a document.
        Of those, one that the model does not know gets NaN if ``score_unknown`` is false.
        ``backward`` is for a model that was fitted to reversed text and does not record it.
        """
        from ngramlab.lm.regions import region_bits
        from ngramlab.lm.sentences import sentences_of_long_texts

        tree, rules, offsets = self.tree, self.rules, passages.offsets
        backward = backward or self._is_backward
        if passages.between_spaces:
            return region_bits(tree, rules, passages.forms, offsets, backward=backward)
        tokens = passages.forms if rules.lowercase else rules.units(written_tokens(passages))
        ids = ids_of(tree, rules, tokens)
        if backward:
            sequences = Sequences.of(ids[::-1], (len(ids) - offsets[1:])[::-1], [START_ID])
            bits = surprisal(tree.look_up(*sequences)[0])[::-1]
        else:
            starts = np.union1d(offsets[:-1], sentences_of_long_texts(tree, rules, passages, ids))
            bits = surprisal(tree.look_up(*Sequences.of(ids, starts, [START_ID]))[0])
        return bits if score_unknown else np.where(tree.known[ids], bits, np.nan)

    def next_words(self, context: Phrase = (), limit: int | None = 10) -> list[tuple[Word, float]]:
        """Return the likeliest next words with their probabilities. One may be ``ngramlab.END``."""
        if limit is not None and limit < 1:
            raise InputError(f"limit is {limit}, but must be at least 1")
        probability = self.tree.distribution(self._history(context))
        ids = np.flatnonzero(probability > 0)
        if limit is not None and limit < len(ids):
            ids = ids[probability[ids] >= np.partition(probability[ids], -limit)[-limit]]
        ids = ids[np.argsort(-probability[ids], kind="stable")[:limit]]
        return list(zip(self._words(ids), probability[ids].tolist(), strict=True))

    def sample(
        self,
        context: Phrase | None = None,
        max_words: int | None = None,
        *,
        seed: int | None = None,
    ) -> list[str]:
        """Draw known words one after another, until END or ``max_words``.

        Without a context it draws a whole document. Each call draws anew, unless given a ``seed``.
        """
        random = np.random.PCG64(secrets.randbits(64) if seed is None else seed % 2**64)
        history = np.array([START_ID], np.uint32) if context is None else self._history(context)
        given = len(history)
        for _ in range(_LONGEST_SAMPLE if max_words is None else max_words):
            cumulative = np.cumsum(self.tree.distribution(history))
            if not cumulative[-1] > 0:  # An unsmoothed model never saw this context.
                break
            # Numpy promises the same raw bits in every release, but not the same floats.
            uniform = (int(random.random_raw()) >> 11) / 2**53
            drawn = np.searchsorted(cumulative, uniform * cumulative[-1], "right")
            if drawn == END_ID:
                break
            history = np.append(history, np.uint32(drawn))
        if max_words is None and len(history) - given == _LONGEST_SAMPLE:
            cause = f"The sample stops after {_LONGEST_SAMPLE:,} words, before the model drew END"
            warnings.warn(f"{cause}. Give `max_words` for another limit.", stacklevel=2)
        words = list(map(str, self._words(history[given:])))
        return words[::-1] if self._is_backward else words

    def save(
        self,
        path: str | PathLike[str],
        *,
        compact: bool | None = None,
        resources: Resources | Mapping[str, Any] | None = None,
    ) -> None:
        """Write ARPA if the name ends in .arpa or .arpa.gz or is `-`, and otherwise a model file.

        ``compact`` chooses that file's form. By default it is the one that the model has.
        """
        arpa, limits = check_form(Path(path), compact), _resources(resources)
        budget = Budget.of(limits)
        check_output(path, model_file.MODEL)
        header = self.tree.header.model_copy(update={"rules": self.rules.model_dump(mode="json")})
        target = nullcontext(Path(path)) if is_printed(Path(path)) else replacing_model(Path(path))
        with target as draft, scratch_folder(limits.cache_dir) as scratch:
            tree = replace(self.tree, header=header)
            write_tree(tree, draft, budget=budget, scratch=scratch, compact=compact, arpa=arpa)
            del tree  # It may map the very file that is about to be replaced.

    @property
    def _is_backward(self) -> bool:
        return self.direction == "backward"

    @cached_property
    def _scorer(self) -> SentenceScorer:
        return SentenceScorer(self.tree, self.rules)

    @cached_property
    def _encoder(self) -> PhraseEncoder:
        return PhraseEncoder(self.tree, self.rules)

    def _copy_into_memory(self) -> None:
        """Let go of the mapped file, to which the cached helpers refer too."""
        if isinstance(self._source, Tree):
            self._source = self._source.copied()
            vars(self).pop("_scorer", None)
            vars(self).pop("_encoder", None)

    def _sentence(self, sentence: Phrase, bos: bool, eos: bool) -> Array:
        if isinstance(sentence, str):
            return self._scorer.of_text(sentence, bos, eos)
        ids = self._encoder.word_ids(sentence)
        if (ids < FIRST_WORD_ID).any():
            raise InputError("a sentence has no START or END", fix="use `bos` and `eos` for them.")
        return self._scorer.of_ids(ids, bos, eos)

    def _probability_of_one(self, word: Word, context: Phrase) -> Floats:
        words = self._encoder.as_words(context)
        ids = self._history([word, *words] if self._is_backward else [*words, word])
        return self._look_up(ids, np.array([len(ids) - 1]))

    def _look_up(self, ids: Array, at: Array) -> Floats:
        if (ids[at] == START_ID).any():
            marker, place = ("END", "end") if self._is_backward else ("START", "begin")
            raise InputError(
                f"{marker} is never predicted", fix=f"use it only to {place} a context."
            )
        return self.tree.look_up(ids, at)[0]

    def _history(self, context: Phrase) -> Array:
        # An empty context is answered without the text rules, whose plugin may be missing.
        return self._encoder.history(context) if len(context) else NO_HISTORY

    def _words(self, ids: Array) -> list[Word]:
        forms = iter(self.tree.vocabulary.forms(ids[ids >= FIRST_WORD_ID]).to_pylist())
        last = START if self._is_backward else END
        return [last if id_ == END_ID else next(forms) for id_ in ids.tolist()]


def _resources(given: Resources | Mapping[str, Any] | None) -> Resources:
    return given if isinstance(given, Resources) else validated(Resources, given or {})


def _file_version(file: Path) -> tuple[int, int] | None:
    """Return a file's size and time of change, or ``None`` if there is no such file."""
    if not file.is_file():
        return None
    status = file.stat()
    return status.st_size, status.st_mtime_ns


@lru_cache(maxsize=4)
def _reopened(file: Path, version: object, rules: bytes, encoding: str | None) -> NgramModel:
    """Unpickle a model by its path: once in a process, however many tasks it is sent with.

    The file is opened at the first query, as a pool of processes hangs if unpickling fails.
    """
    load = partial(_load_unchanged, file, version, encoding)
    return NgramModel(load, pickle.loads(rules), file, encoding)


def _load_unchanged(file: Path, version: object, encoding: str | None) -> Tree:
    if _file_version(file) != version:
        cause = "this file has changed or gone since its model was pickled"
        raise InputError(cause, file=file, fix="open the model with `ngramlab.load_model`.")
    return load_tree(file, memory=int(Resources().memory), encoding=encoding)


def _from_arrays(
    form: str, header: Header, arrays: dict[str, Array], rules: dict[str, Any]
) -> NgramModel:
    return NgramModel(model_file.tree_of(form, header, arrays.__getitem__), rules)
