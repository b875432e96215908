"""The study file's JSON Schema, for editors."""

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from bagstudy.study import sweeps
from bagstudy.study.schema import Study

_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum"}
_SPELT_NUMBER = {"type": "string", "pattern": "^[-+]?[0-9][0-9_.eE+-]*(/[0-9.]+)?$"}


class _AsTyped(GenerateJsonSchema):
    """Admits what the loader admits: 1/3 for a number, a number for text, one value for a list."""

    def str_schema(self, schema: Any) -> dict[str, Any]:
        return super().str_schema(schema) | {"type": ["string", "number"]}

    def function_before_schema(self, schema: Any) -> dict[str, Any]:
        inner = super().function_before_schema(schema)
        if {"type": "number"} in inner.get("anyOf", ()) or inner.get("type") in ("number", "integer"):
            return {"anyOf": [inner, _SPELT_NUMBER]}
        return {"anyOf": [inner, inner["items"]]} if inner.get("type") == "array" else inner


def _standard(node: Any) -> Any:
    if isinstance(node, dict):
        return {_BOUNDS.get(key, key): _standard(value) for key, value in node.items()}
    return [_standard(item) for item in node] if isinstance(node, list) else node


def json_schema() -> dict[str, Any]:
    schema = _standard(TypeAdapter(Study).json_schema(schema_generator=_AsTyped))
    for section in ("Scenario", "LearnerSpec"):
        for key, one in (keys := schema["$defs"][section]["properties"]).items():
            if key not in sweeps.FIXED:
                notes = {name: one.pop(name) for name in ("title", "description", "default") if name in one}
                keys[key] = notes | {"anyOf": [one, {"type": "array", "items": one, "minItems": 1}]}
    return {"$schema": _AsTyped.schema_dialect, "title": "bagstudy study file", **schema}
