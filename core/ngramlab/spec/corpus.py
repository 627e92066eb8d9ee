"""The settings of a corpus: which text is counted, and how it is cut into words and folds."""

from typing import Any, Literal

from pydantic import Field, field_validator

from ngramlab.io.input_path import InputPath
from ngramlab.plugin.language import Language, Tokenizer
from ngramlab.plugin.reader import Reader
from ngramlab.settings import Settings

MAX_FOLDS = 1024


class CorpusSpec(Settings):
    """A corpus: text, tokens, count files or count stores."""

    paths: tuple[InputPath, ...] = Field(
        default=(), description="Files, folders, globs, archives or count stores."
    )
    reader: Reader | None = Field(
        default=None, description="The files' format. Default: chosen by the files' names."
    )
    language: Language = Field(
        default_factory=lambda: Language.model_validate("generic"),
        description="Supplies the tokeniser, lower-casing, lemmas and syllables. Default: generic.",
    )
    tokenizer: Tokenizer | None = Field(
        default=None,
        description="Replaces the language's tokeniser; `whitespace` for tokenised text.",
    )
    lowercase: bool = Field(default=True, description="Whether words are lower-cased.")
    unit: Literal["form", "lemma"] = Field(
        default="form",
        description="Whether word forms or lemmas are counted. Lemmas come from the corpus's "
        "annotation, or else from the language's lemmatiser.",
    )
    folds: int | None = Field(
        default=None,
        ge=1,
        le=MAX_FOLDS,
        description="The documents are divided at random into this many parts. Default: 1, or the "
        "folds that count files and stores have.",
    )
    max_tokens: int | None = Field(
        default=None,
        ge=1,
        description="Use a random sample of documents, with at most this many tokens in all.",
    )

    @field_validator("paths", mode="before")
    @classmethod
    def _allow_one_path(cls, paths: Any) -> Any:
        return paths if isinstance(paths, list | tuple) else [paths]
