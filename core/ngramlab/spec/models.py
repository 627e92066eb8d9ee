"""An entry of a spec's `models`: one predictor, or a grid of them where settings are lists."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import prod
from typing import Annotated, Any

from pydantic import Field, PlainSerializer, PlainValidator, ValidationInfo, create_model

from ngramlab.plugin.component import Component
from ngramlab.plugin.lists import Distinct
from ngramlab.plugin.predictor import Predictor
from ngramlab.plugin.registry import installed
from ngramlab.settings import Settings, invalid_at

MAX_MODELS = 500


def label(value: object) -> str:
    """Write a setting's value. A component is its name, with its non-default settings."""
    if not isinstance(value, Component):
        return str(value)
    fields = type(value).model_fields
    changed = [f"{key}={own}" for key, own in value if own != fields[key].default]
    return " ".join([value.name, *changed])


@dataclass(frozen=True)
class Grid:
    """Every combination of the settings that were given as lists; often just one predictor."""

    models: tuple[Predictor, ...]

    @property
    def varied(self) -> list[str]:
        """The settings in which the predictors differ."""
        first = self.models[0]
        return [
            key
            for key in first.grid
            if any(getattr(model, key) != getattr(first, key) for model in self.models)
        ]

    def named(self, name: str) -> dict[str, Predictor]:
        """Name each predictor by what sets it apart, as in `grid (2-gram, ml)`."""
        varied = self.varied

        def full_name(model: Predictor) -> str:
            parts = ", ".join(model.grid[key].format(label(getattr(model, key))) for key in varied)
            return f"{name} ({parts})" if parts else name

        return {full_name(model): model for model in self.models}

    def settings(self) -> dict[str, Any]:
        """Return the grid as a spec states it."""
        each = [model.model_dump(mode="json") for model in self.models]
        lists = {key: [*{repr(m[key]): m[key] for m in each}.values()] for key in self.varied}
        return each[0] | lists


def _grid(given: Any, info: ValidationInfo) -> Grid:
    if isinstance(given, Grid):
        return given
    lists = _listed_settings(given, info) if isinstance(given, Mapping) else {}
    if not lists:
        return Grid((Predictor.model_validate(given, context=info.context),))
    each = (dict(zip(lists, values, strict=True)) for values in product(*lists.values()))
    return Grid(tuple(Predictor.model_validate({**given, **c}, context=info.context) for c in each))


def _listed_settings(given: Mapping[str, Any], info: ValidationInfo) -> dict[str, Any]:
    """Return the validated lists of those settings that a grid can vary."""
    name = str(given.get("type") or Predictor.default_type(given)).strip().lower()
    chosen = installed().names(Predictor.kind).get(name)
    keys = getattr(chosen, "grid", ())
    lists = {key: given[key] for key in keys if isinstance(given.get(key), list | tuple)}
    if not lists:
        return {}
    if (size := prod(map(len, lists.values()))) > MAX_MODELS:
        cause = f"these lists make {size:,} models, but a spec has at most {MAX_MODELS}"
        raise invalid_at((), cause, "list fewer values.")
    checked = _as_lists(chosen).model_validate(lists, context=info.context)
    return {key: getattr(checked, key) for key in lists}


@cache
def _as_lists(predictor: type[Predictor]) -> type[Settings]:
    """Make settings that take a grid's lists, so that a fault is found at its place in one."""
    fields: dict[str, Any] = {}
    for key in predictor.grid:
        one = predictor.model_fields[key].rebuild_annotation()
        many = Annotated[tuple[one, ...], Distinct]  # type: ignore[valid-type]
        fields[key] = (many, Field(default=(), min_length=1, max_length=MAX_MODELS))
    return create_model("Lists", __base__=Settings, **fields)


ModelEntry = Annotated[
    Grid,
    PlainValidator(_grid, json_schema_input_type=Predictor),
    PlainSerializer(Grid.settings),
]
