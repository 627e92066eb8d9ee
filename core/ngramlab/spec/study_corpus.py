"""A corpus as a spec states it: how it is read, and how it is divided and matched with others."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    PlainSerializer,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from ngramlab.io.tables import TableSettings
from ngramlab.plugin.words import Lexicon
from ngramlab.settings import Settings
from ngramlab.spec.corpus import CorpusSpec

SMALLEST = "smallest"


class Metadata(TableSettings):
    """A table with a row for each document or file. `where` and `group_by` can use its columns."""

    key: str = Field(description="The column that says which document or file a row is about.")
    field: str | None = Field(
        default=None,
        description="The documents' field that holds the key, such as `speaker`. Default: the "
        "document's id, or its file's name with or without the ending.",
    )


class GroupBy(Settings):
    """Divides a corpus by a field of its documents. Each group is a corpus of its own."""

    field: str = Field(
        min_length=1,
        description="A column of the `metadata`, a field of the documents, a path in their TEI "
        "header, or `file`.",
    )
    step: int | None = Field(
        default=None,
        ge=1,
        lt=2**53,
        description="Groups numbers, such as years, into ranges of this width. A date or a span "
        "such as `1851-1853` counts as its first year. Default: a group for each value.",
    )
    start: int = Field(
        default=0,
        gt=-(2**53),
        lt=2**53,
        description="With `step`: a number at which a range begins.",
    )
    min_tokens: int = Field(
        default=1, ge=1, description="Smaller groups are left out, and named in a warning."
    )

    @model_validator(mode="before")
    @classmethod
    def _allow_a_name(cls, given: Any) -> Any:
        return given if isinstance(given, Mapping | GroupBy) else {"field": given}


def _allow_smallest(given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    return SMALLEST if str(given).strip().lower() == SMALLEST else validate(given)


# A union would report a wrong number once for each of its members.
_Size = Annotated[
    Annotated[int, Field(ge=1)] | None,
    WrapValidator(_allow_smallest, json_schema_input_type=int | Literal["smallest"] | None),
    PlainSerializer(lambda size: size),
]


class StudyCorpus(CorpusSpec):
    """A corpus of an experiment: text, tokens, count files or count stores."""

    max_tokens: _Size = Field(
        default=None,
        description="Draw whole documents at random, up to this many tokens; a corpus or group "
        "with fewer is refused. `smallest` is the size of the run's smallest corpus or group.",
    )
    metadata: Metadata | None = Field(
        default=None, description="A table about the documents, for `where` and `group_by`."
    )
    group_by: GroupBy | None = Field(
        default=None,
        description="A field, as in `genre` or `{field: year, step: 20}`. Each of its values or "
        "ranges becomes a corpus.",
    )
    lexicons: dict[str, Lexicon] = Field(
        default={}, description="Lexicons that, for this corpus, replace or add to the spec's."
    )

    @property
    def matches_smallest(self) -> bool:
        """Whether ``max_tokens`` is `smallest`, and not a number."""
        return str(self.max_tokens) == SMALLEST

    def for_reading(self, **changed: Any) -> CorpusSpec:
        """Return the settings with which all of its text is read."""
        given = self.model_fields_set & CorpusSpec.model_fields.keys()
        settings = {name: getattr(self, name) for name in given - {"max_tokens"}}
        return CorpusSpec.model_construct(**settings | changed)
