"""The settings that turn text into words, applied with their plugins held to account."""

from __future__ import annotations

from dataclasses import dataclass

from ngramlab.interfaces.component import Settings
from ngramlab.interfaces.language import Language, Tokenizer
from ngramlab.lazy import Ints, np, pa, pc
from ngramlab.strings import as_strings, buffers


@dataclass(frozen=True)
class Tokenized:
    """The tokens of string i are ``tokens[offsets[i] : offsets[i + 1]]``."""

    offsets: Ints
    tokens: pa.Array


class TextRules(Settings):
    """What a count store or a model must remember, for other text to be read the same way."""

    language: Language
    tokenizer: Tokenizer | None = None
    lowercase: bool = True

    @property
    def cutter(self) -> Language | Tokenizer:
        return self.tokenizer or self.language

    def tokenize(self, strings: pa.Array) -> Tokenized:
        composed = self.language.normalize(strings, lowercase=False)
        with self.cutter.blamed():
            lists = self.cutter.tokenize(composed) if len(strings) else []
            if not isinstance(lists, pa.Array):
                lists = pa.array(lists, pa.large_list(pa.large_string()))
            tokens = as_strings(lists.flatten())
        if lists.null_count or len(lists) != len(strings):
            raise self.cutter.fault("did not return one list of tokens for each string")
        if tokens.null_count or not np.diff(buffers(tokens)[0]).all():
            raise self.cutter.fault("returned an empty token")
        lengths = np.asarray(pc.list_value_length(lists), np.int64)
        return Tokenized(np.concatenate([[0], np.cumsum(lengths)]), tokens)

    def review(self, forms: pa.Array, counts: Ints) -> None:
        with self.cutter.blamed():
            self.cutter.review(forms, counts)

    def normalize(self, forms: pa.Array) -> pa.Array:
        with self.language.blamed():
            return self.language.normalize(forms, lowercase=self.lowercase)
