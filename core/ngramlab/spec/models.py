"""What an entry of `models` can be: a grid of n-gram models, or values from a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import prod
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    create_model,
)
from pydantic_core import PydanticCustomError

from ngramlab.interfaces.component import Component, InputPath, Settings
from ngramlab.spec.model import ModelSpec
from ngramlab.tables.settings import TableFormat

MAX_MODELS = 500
#: The settings that take a list, and how a model's name shows each one's value.
GRID_SETTINGS = {
    "order": "{}-gram",
    "smoothing": "{}",
    "weighting": "{} weighting",
    "min_count": "min {}",
}


def invalid_at(place: tuple[str | int, ...], cause: str, fix: str) -> PydanticCustomError:
    """Make a validator's error about a place within the value that it checks."""
    return PydanticCustomError("ngramlab", "{cause}", {"cause": cause, "fix": fix, "at": place})


def _distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    for index, value in enumerate(values):
        if value in values[:index]:
            raise invalid_at((index,), "this is in the list twice", "delete one.")
    return values


Distinct = AfterValidator(_distinct)


def label(component: Component) -> str:
    """Name a component, with those of its settings that are not the default."""
    fields = type(component).model_fields
    changed = [f"{key}={value}" for key, value in component if value != fields[key].default]
    return " ".join([component.name, *changed])


class ValuesSpec(TableFormat):
    """Per-word values that were computed elsewhere, used as a model.

    A column is given by its name, or by its position counted from 1.
    """

    values: InputPath = Field(description="A table with a row for each word.")
    word: str | int = Field(default="word", description="The column of words.")
    context_bits: str | int = Field(
        default="context_bits", description="The column of mean surprisals."
    )
    count: str | int | None = Field(
        default=None,
        description="The column of counts. Default: `count` if there is one, else the corpus's.",
    )
    unigram_bits: str | int | None = Field(
        default=None,
        description="The column of unigram surprisals. Default: `unigram_bits` if there is one, "
        "else -log2 of the relative frequency.",
    )
    where: dict[str, str] = Field(
        default={}, description="Use only the rows that have these values in these columns."
    )
    tokens: int | None = Field(
        default=None, ge=1, description="The size of the corpus behind the counts, for coverage."
    )
    size: str | None = Field(
        default=None, description="The size beside which it is shown. Default: the largest."
    )


@dataclass(frozen=True)
class Grid:
    """Every combination of the settings that were given as lists; often just one model."""

    models: tuple[ModelSpec, ...]

    @property
    def varied(self) -> list[str]:
        first = self.models[0]
        return [
            key
            for key in GRID_SETTINGS
            if any(getattr(model, key) != getattr(first, key) for model in self.models)
        ]

    def named(self, name: str) -> dict[str, ModelSpec]:
        """Name each model by what sets it apart, as in `grid (2-gram, ml)`."""
        varied = self.varied

        def part(key: str, value: Any) -> str:
            return GRID_SETTINGS[key].format(label(value) if key == "smoothing" else value)

        def full_name(model: ModelSpec) -> str:
            parts = ", ".join(part(key, getattr(model, key)) for key in varied)
            return f"{name} ({parts})" if parts else name

        return {full_name(model): model for model in self.models}

    def settings(self) -> dict[str, Any]:
        """Return the grid as a spec states it."""
        each = [model.model_dump(mode="json") for model in self.models]
        lists = {key: [*{repr(m[key]): m[key] for m in each}.values()] for key in self.varied}
        return each[0] | lists


def _entry(given: Any, info: ValidationInfo) -> Grid | ValuesSpec:
    if isinstance(given, Grid | ValuesSpec):
        return given
    if not isinstance(given, Mapping):
        return Grid((ModelSpec.model_validate(given),))
    if "values" in given:
        return ValuesSpec.model_validate(given, context=info.context)
    lists = {key: given[key] for key in GRID_SETTINGS if isinstance(given.get(key), list | tuple)}
    if (size := prod(map(len, lists.values()))) > MAX_MODELS:
        cause = f"these lists make {size:,} models, but a spec has at most {MAX_MODELS}"
        raise invalid_at((), cause, "list fewer values.")
    if lists:
        checked = _lists_model().model_validate(lists, context=info.context)
        lists = {key: getattr(checked, key) for key in lists}
    each = (dict(zip(lists, values, strict=True)) for values in product(*lists.values()))
    return Grid(tuple(ModelSpec.model_validate({**given, **c}, context=info.context) for c in each))


@cache
def _lists_model() -> type[Settings]:
    """The grid's settings as lists, so that a fault is found at its place in one."""
    fields: dict[str, Any] = {}
    for key in GRID_SETTINGS:
        one = ModelSpec.model_fields[key].rebuild_annotation()
        many = Annotated[tuple[one, ...], Distinct]  # type: ignore[valid-type]
        fields[key] = (many, Field(default=(), min_length=1, max_length=MAX_MODELS))
    return create_model("Lists", __base__=Settings, **fields)


def _settings(entry: Grid | ValuesSpec) -> dict[str, Any]:
    return entry.settings() if isinstance(entry, Grid) else entry.model_dump(mode="json")


ModelEntry = Annotated[
    Grid | ValuesSpec,
    PlainValidator(_entry, json_schema_input_type=ModelSpec | ValuesSpec),
    PlainSerializer(_settings),
]
