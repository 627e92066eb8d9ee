"""The spec's JSON Schema, with which editors complete and check a spec."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema

from ngramlab.plugin.analysis import Analysis
from ngramlab.plugin.component import Component
from ngramlab.plugin.language import Language, Tokenizer
from ngramlab.plugin.predictor import Predictor
from ngramlab.plugin.reader import Reader
from ngramlab.plugin.registry import installed
from ngramlab.plugin.smoother import Smoother
from ngramlab.plugin.words import Lexicon, Outcome, WordFilter
from ngramlab.spec.document import GROUPED_DIGITS
from ngramlab.spec.experiment import Spec

TITLE = "ngramlab experiment"
_INTERFACES = (
    Reader,
    Language,
    Tokenizer,
    Smoother,
    Lexicon,
    WordFilter,
    Outcome,
    Predictor,
    Analysis,
)


class _AsTyped(GenerateJsonSchema):
    """Generates a schema that allows the loose spellings of `SettingsDocument.validate` too."""

    def int_schema(self, schema: Any) -> JsonSchemaValue:
        digits = {"type": ["integer", "string"], "pattern": f"^[0-9]+$|{GROUPED_DIGITS}"}
        return super().int_schema(schema) | digits

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def bool_schema(self, schema: Any) -> JsonSchemaValue:
        return {"enum": [True, False, "yes", "no", "on", "off"]}

    def tuple_schema(self, schema: Any) -> JsonSchemaValue:
        return _one_or_many(super().tuple_schema(schema))

    def list_schema(self, schema: Any) -> JsonSchemaValue:
        return _one_or_many(super().list_schema(schema))


def _one_or_many(array: JsonSchemaValue) -> JsonSchemaValue:
    return {"anyOf": [array, array["items"]]} if "items" in array else array


def json_schema() -> dict[str, Any]:
    """Return the schema, with the components of every plugin that is installed or loaded."""
    offered = {interface: installed().components(interface.kind) for interface in _INTERFACES}
    classes = [Spec, *offered, *(c for some in offered.values() for c in some)]
    references, whole = models_json_schema(
        [(model, "validation") for model in classes], schema_generator=_AsTyped
    )

    def definition(model: Any) -> dict[str, Any]:
        name = references[model, "validation"]["$ref"].removeprefix("#/$defs/")
        found: dict[str, Any] = whole["$defs"][name]
        return found

    def choices(component: type[Component]) -> list[dict[str, Any]]:
        """Return the ways to write a component: its bare name, and a mapping of its settings."""
        settings = definition(component)
        names = {"enum": [component.name, *component.aliases]}
        alone = [] if "required" in settings else [names | {"description": component.__doc__ or ""}]
        settings["properties"] = {"type": names, **settings["properties"]}
        required = settings.get("required", [])
        if component.default_type(dict.fromkeys(required)) != component.name:
            settings["required"] = ["type", *required]
        for key in getattr(component, "grid", ()):
            one = settings["properties"][key]
            listed = _one_or_many({"type": "array", "minItems": 1, "items": one})
            settings["properties"][key] = listed | {"description": one.get("description", "")}
        return [*alone, references[component, "validation"]]

    for interface, components in offered.items():
        definition(interface).clear()
        definition(interface)["anyOf"] = [c for one in components for c in choices(one)] or [False]
    dialect = {"$schema": GenerateJsonSchema.schema_dialect}
    return dialect | definition(Spec) | {"title": TITLE} | whole


def schema_text() -> str:
    return json.dumps(json_schema(), indent=2) + "\n"
