"""The conformance checks for tokenisers and languages."""

import codecs
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from ngramlab.corpus.text_rules import TextRules
from ngramlab.io.blocks import read_text
from ngramlab.io.sources import Piece, find_sources
from ngramlab.native.strings import as_strings
from ngramlab.plugin.language import Language, Tokenizer
from ngramlab.testing.trial import Checks, Trial, require, require_own_answers

#: Every large corpus quotes other scripts, whatever its own language.
TEXT = """
The cat sat. It's well-known, (they) said: "No!" l'homme aujourd’hui z.B. U.S. 'tis dogs' end-
Straße Maße ÜBER naïve İstanbul ılık Łódź příliš ΟΔΟΣ λόγος Москва м'ясо שלום كتاب हिन्दी 한국어
東京 Việt 𐌰𐌱 3,14 1990s A4 x_y a/b e@example.org https://example.org/a?b=c ... -- ' 🙂 a\u00a0b
"""
_MOST_CHUNKS = 2000


def _rules(tokenizer: Language | Tokenizer) -> TextRules:
    if isinstance(tokenizer, Language):
        return TextRules(language=tokenizer)
    return TextRules(language=Language.model_validate("generic"), tokenizer=tokenizer)


def _chunks(text: bytes) -> list[str]:
    return [unicodedata.normalize("NFC", chunk.decode()) for chunk in text.split()]


def tokenize(tokenizer: Language | Tokenizer, text: str) -> list[str]:
    """Return the words that a corpus would have for this text: cut, and in lower case."""
    rules = _rules(tokenizer)
    text = rules.prepare_strings(as_strings([text]))[0].as_py()
    strings = [text] if tokenizer.needs_documents else _chunks(text.encode())
    words: list[str] = rules.normalize(rules.tokenize(as_strings(strings)).tokens).to_pylist()
    return words


def _trial_strings(tokenizer: Language | Tokenizer, trial: Trial) -> pa.Array:
    """Return strings to try the tokeniser on, from ``TEXT`` and the plugin's sample files."""
    blocks = (block for source in find_sources(trial.samples) for block in read_text(Piece(source)))
    text = b" ".join([TEXT.encode(), *(block.data for block in blocks)])
    chunks = list(dict.fromkeys(_chunks(text)))[:_MOST_CHUNKS]
    return as_strings([*chunks, TEXT, ""] if tokenizer.needs_documents else chunks)


def _letters(text: str) -> str:
    return "".join(c for c in text if unicodedata.category(c)[0] in "LM")


def tokenizer_checks(tokenizer: Language | Tokenizer, trial: Trial) -> Checks:
    """Return the checks of ``tokenize``, by name."""
    rules, strings = _rules(tokenizer), cache(lambda: _trial_strings(tokenizer, trial))

    def cut(part: slice) -> list[list[str]]:
        found = rules.tokenize(strings()[part])
        return [found.tokens[a:b].to_pylist() for a, b in pairwise(found.offsets)]

    def keeps_letters() -> None:
        respelt = rules.language.normalize(strings(), lowercase=False).to_pylist()
        texts = zip(strings().to_pylist(), respelt, cut(slice(None)), strict=True)
        for text, usual, tokens in texts:
            require(
                _letters("".join(tokens)) in (_letters(text), _letters(usual)),
                f"{text!r} is cut into {tokens}, which has other letters. Word lengths would be "
                "wrong: keep the letters and combining marks of every script, in their own case.",
            )
            require("\n" not in "".join(tokens), f"A token of {text!r} holds a line feed.")

    return {
        "gives a list of tokens for each string": lambda: cut(slice(None)),
        "loses no letters": keeps_letters,
        "cuts each string by itself": lambda: require_own_answers(strings().to_pylist(), cut),
    }


def language_checks(language: Language, trial: Trial) -> Checks:
    """Return a tokeniser's checks, and those of each other method that the language defines."""
    rules = _rules(language)
    tokens = cache(lambda: rules.tokenize(_trial_strings(language, trial)).tokens.unique())
    forms = cache(lambda: rules.normalize(tokens()))

    def lowers() -> None:
        require(
            language.lower("One\nTwo\n").count("\n") == 2,
            "`lower` must keep the line feeds, which separate the words.",
        )
        require_own_answers(
            tokens().to_pylist(), lambda s: rules.normalize(tokens()[s]).to_pylist()
        )
        twice = rules.normalize(forms()).to_pylist()
        for token, once, again in zip(
            tokens().to_pylist(), forms().to_pylist(), twice, strict=True
        ):
            require(once, f"{token!r} becomes an empty word.")
            require(
                once == again,
                f"{token!r} becomes {once!r}, and then {again!r}. Words pass through `respell` "
                "and `lower` more than once, so the second time must change nothing.",
            )

    def syllables(part: slice) -> list[Any]:
        words = forms()[part]
        found = np.asarray(language.syllables(words), np.float64)
        require(found.shape == (len(words),), f"{len(words)} words got {found.size} numbers.")
        for word, number in zip(words.to_pylist(), found, strict=True):
            require(not (number < 0 or np.isinf(number)), f"{word!r} has {number} syllables.")
        return list(found.tolist())

    def lemmas(part: slice) -> list[Any]:
        words = forms()[part]
        found = language.lemmas(words)
        require(
            isinstance(found, pa.ListArray | pa.LargeListArray)
            and len(found) == len(words)
            and not (found.null_count or found.values.null_count)
            and found.type.value_type in (pa.string(), pa.large_string()),
            "`lemmas` must give a list of strings for each word, empty if it is unknown: "
            "pa.array(lists, pa.list_(pa.string())).",
        )
        return list(found.to_pylist())

    def for_each_word(answer: Callable[[slice], list[Any]]) -> None:
        answer(slice(0))
        require_own_answers(forms().to_pylist(), answer)

    checks = {
        **tokenizer_checks(language, trial),
        "lower-cases consistently": lowers,
        "names a code page": lambda: codecs.lookup(language.code_page),
    }
    if type(language).syllables is not Language.syllables:
        checks["counts each word's syllables"] = lambda: for_each_word(syllables)
    if type(language).lemmas is not Language.lemmas:
        checks["lists each word's lemmas"] = lambda: for_each_word(lemmas)
    return checks
