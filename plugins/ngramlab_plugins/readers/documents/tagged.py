"""The reader of text in which a tag follows each word, as in the Brown corpus: `The/at dog/nn`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain
from typing import ClassVar, Literal, Self

from pydantic import Field

import ngramlab
from ngramlab import read_text, split_text
from ngramlab.lazy import np, pc
from ngramlab.native.strings import from_buffers
from ngramlab_plugins.readers.documents.base import EncodedReader
from ngramlab_plugins.readers.documents.lemmas import TokenTypes
from ngramlab_plugins.readers.documents.tagsets import TaggedReader

_SEPARATORS = "/_|"
#: A tag is a short code such as `nn`, `PRP$` or `-LRB-`, or it is punctuation.
_TAG = r"(?:[A-Z$*-][^\s/_|]{0,14}|[a-z][a-z$*+-]{0,14}|[^\w\s/|]{1,3})"
_TAGGED_WORD = {s: re.compile(rf"(?!\w+://|[/_|]\w)\S+[{s}]{_TAG}") for s in _SEPARATORS}
#: The brackets around phrases and the rules between paragraphs in the Penn Treebank's .pos files.
_LAYOUT = re.compile(r"[][]|=+")
_SAMPLE_CHARACTERS, _SAMPLE_BYTES = 600, 4096
_FEWEST_WORDS = 4


class Tagged(TaggedReader, EncodedReader):
    """Tokens with their tags attached, as in `The/at dog/nn` or `The_DT dog_NN`."""

    name: ClassVar[str] = "tagged"
    aliases: ClassVar[tuple[str, ...]] = ("word-tag",)
    yields: ClassVar[Literal["texts", "tokens", "counts"]] = "tokens"

    separator: str | None = Field(
        default=None,
        pattern=r"^[!-/:-@\[-`{-~]$",
        description="The character before the tag. Default: whichever of `/`, `_` and `|` most "
        "of the first tokens contain.",
    )
    tags: int | None = Field(
        default=None,
        ge=1,
        description="How many annotations follow each word: 2 in `dogs/NNS/dog`. Default: as many "
        "as the first tokens have.",
    )
    document: Literal["file", "line"] = Field(default="file", description="What makes a document.")

    @classmethod
    def recognises(cls, head: str) -> bool:
        sample = head[:_SAMPLE_CHARACTERS]
        separator = _likeliest_separator(sample)
        if sample.count(separator) < _FEWEST_WORDS:
            return False
        words = [word for word in sample.split() if not _LAYOUT.fullmatch(word)]
        tagged = list(filter(_TAGGED_WORD[separator].fullmatch, words))
        # Unlike the halves of pairs such as `and/or`, tags recur or do not look like words.
        tags = [word.rpartition(separator)[2] for word in tagged]
        has_tags = len(set(tags)) < 0.8 * len(tags) or any(
            tag.isupper() or not tag.isalpha() for tag in tags
        )
        return len(tagged) >= max(_FEWEST_WORDS, 0.9 * len(words)) and has_tags

    def describe_format(self) -> str:
        return f"text with a tag after each token, with each {self.document} as a document"

    def settle(self, sources: list[ngramlab.Source]) -> Self:
        heads = (read_text(ngramlab.Piece(s), self.encoding, _SAMPLE_BYTES) for s in sources)
        sample = next((b.data for b in chain.from_iterable(heads) if b.data.strip()), b"").decode()
        separator = self.separator or _likeliest_separator(sample)
        # A word may hold the separator itself, but only a tag follows nearly every word.
        counts = sorted(token.count(separator) for token in sample.split() if separator in token)
        tags = self.tags or (counts[len(counts) // 10] if counts else 1)
        reader = self.model_copy(update={"separator": separator, "tags": tags})
        return super(Tagged, reader).settle(sources)

    def split(self, source: ngramlab.Source, size: int) -> list[ngramlab.Piece]:
        return split_text(source, size)

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Tokens]:
        from ngramlab_plugins.readers.documents.tagged_kernels import copy_tagged_words

        separator, tags = self.separator or _SEPARATORS[0], self.tags or 1
        for block in read_text(piece, self.encoding):
            data = np.frombuffer(block.data, np.uint8)
            # Pages of these that are never written take no memory.
            text = np.empty(len(data), np.uint8)
            offsets, line_ends = np.empty((2, len(data) + 1), np.int64)
            words, lines, fault = copy_tagged_words(
                data, ord(separator), tags, text, offsets, line_ends
            )
            if fault >= 0:
                word = block.data[fault : fault + 60].split()[0].decode(errors="replace")
                example = "word" + f"{separator}TAG" * tags
                raise block.error(
                    f"`{word}` is not a word with its tags, as in `{example}`",
                    offset=fault,
                    fix=self.advice(
                        "tag or remove it, or correct `separator` and `tags` in {}. If the file is "
                        "no part of the corpus, choose the others with a glob."
                    ),
                )
            documents = lines if self.document == "line" else 0
            ends = line_ends[:documents].copy()
            coded = from_buffers(offsets[: words + 1], text).dictionary_encode()
            parts = pc.split_pattern(coded.dictionary, "\t")
            own = pc.list_element(parts, 1)
            if tags > 1:
                own = pc.list_element(pc.split_pattern(own, separator), 0)
            types = TokenTypes(pc.list_element(parts, 0), tags=self.universal_tags(own))
            yield types.batch(np.asarray(coded.indices), ends)


def _likeliest_separator(sample: str) -> str:
    return max(_SEPARATORS, key=sample.count)
