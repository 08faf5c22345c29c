"""What all settings share: strict keys, switches, filters and readable errors."""

from collections.abc import Mapping
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    StringConstraints,
    ValidationError,
    WithJsonSchema,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, ErrorDetails
from ruamel.yaml import YAML, YAMLError

from crashflow.config.docstrings import field_docstrings
from crashflow.runtime.errors import InputError, suggest
from crashflow.tables.encoding import decoded

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_-]*"
Name = Annotated[str, StringConstraints(pattern=f"^{NAME_PATTERN}$", max_length=60)]
"""A name that becomes a folder under results/."""


def as_list(value: Any) -> Any:
    """Wrap a single value in a list, since users may write either."""
    return value if isinstance(value, list | tuple) else [value]


def _as_text(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


_SCALARS = ["string", "number", "boolean"]
Text = Annotated[str, BeforeValidator(_as_text), WithJsonSchema({"type": _SCALARS})]
Texts = Annotated[
    list[Text],
    BeforeValidator(as_list),
    WithJsonSchema({"type": ["array", *_SCALARS], "items": {"type": _SCALARS}}),
]
"""A list of texts, which users may write as one bare value."""


class Settings(BaseModel):
    """Base of every config model. A field's docstring is its entry in the reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        serialize_by_alias=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        schema = handler(core_schema)
        described = field_docstrings(cls)
        properties = handler.resolve_ref_schema(schema)["properties"]
        for name, field in cls.model_fields.items():
            if name in described:
                properties[field.alias or name]["description"] = described[name]
        return schema

    def json_for(self, part: "type[Settings]") -> str:
        """Return only the settings of a base class, so that others' changes rerun nothing."""
        return self.model_dump_json(include=set(part.model_fields))

    @classmethod
    def _expand_shorthand(cls, data: Any) -> Any:
        """Rewrite a short way of writing these settings as the full mapping."""
        return data

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        data = cls._expand_shorthand({} if data is None else data)
        if not isinstance(data, Mapping):
            return data
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        for key in data:
            if key not in fields:
                raise ValueError(f"there is no setting '{key}'. {suggest(str(key), fields)}")
        # A key with nothing after it is as good as left out.
        return {
            key: value
            for key, value in data.items()
            if value is not None or NoneType in get_args(fields[key].annotation)
        }


class Analysis(Settings):
    """Settings of an analysis, which `false` turns off and `true` runs with its defaults."""

    enabled: bool = True
    """Writing `false` in place of the whole block does the same."""

    @classmethod
    def _expand_shorthand(cls, data: Any) -> Any:
        return {"enabled": data} if isinstance(data, bool | str) else data

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        schema = super().__get_pydantic_json_schema__(core_schema, handler)
        handler.resolve_ref_schema(schema)["type"] = ["object", "boolean", "null"]
        return schema


class Range(Settings):
    """Limits on a number. Both are inclusive."""

    min: float | None = None
    """The lowest value kept."""
    max: float | None = None
    """The highest value kept."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"min ({self.min:g}) is above max ({self.max:g}). Swap them.")
        return self


class Condition(Range):
    """A filter on one column: a value, a list, `{min, max}` or `{not: ...}`."""

    any_of: Texts | None = Field(None, min_length=1)
    """The levels kept. A bare value or list means the same."""
    excluded: "Condition | None" = Field(None, alias="not")
    """Keep the rows that do not meet this condition."""

    @classmethod
    def _expand_shorthand(cls, data: Any) -> Any:
        return data if isinstance(data, Mapping | Condition) else {"any_of": data}

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        schema = super().__get_pydantic_json_schema__(core_schema, handler)
        handler.resolve_ref_schema(schema)["type"] = ["object", "array", *_SCALARS]
        return schema

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if (self.any_of, self.excluded, self.min, self.max) == (None,) * 4:
            raise ValueError("the filter is empty. Give a value, a list, {min, max} or {not: ...}.")
        return self


def _distinct_folders(named: dict[str, Any]) -> dict[str, Any]:
    if len({name.lower() for name in named}) < len(named):
        raise ValueError(
            "two names differ only in letter case, so they would share a folder on Windows or "
            "macOS. Rename one."
        )
    return named


Value = TypeVar("Value")
Named = Annotated[dict[Name, Value], AfterValidator(_distinct_folders)]
"""Settings by the name of the folder that their results go to."""

Where = dict[str, Condition]
"""Conditions by column, all of which a row must meet."""

Model = TypeVar("Model", bound=BaseModel)


def read_yaml(path: Path) -> Any:
    """Read YAML 1.2, in which `yes` and `no` are text and a repeated key is an error."""
    try:
        return YAML(typ="safe", pure=True).load(decoded(path.read_bytes(), str(path)))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except YAMLError as error:
        detail = " ".join(str(error).split("To suppress this check")[0].split())
        raise InputError(
            f"{path} is not valid YAML: {detail}. Mend that line, indent with spaces, "
            "and save the file as UTF-8."
        ) from None


def _explain(error: ErrorDetails) -> str:
    place = ".".join(str(part) for part in error["loc"] if part != "[key]")
    if error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    elif error["type"] == "missing":
        problem = "this setting is required. Add it."
    elif error["type"] == "string_pattern_mismatch":
        problem = f"'{error['input']}' cannot be used. Use letters, digits, '_' and '-' only."
    elif error["type"] in ("model_type", "dict_type"):
        problem = f"write `key: value` settings here, not {error['input']!r}."
    else:
        problem = f"{error['msg']}, not {error['input']!r}."
    return f"{place}: {problem}" if place else problem


def validated(model: type[Model], data: Any, source: str | Path) -> Model:
    """Return `data` as `model`, or raise one `InputError` that lists what is wrong in `source`."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise InputError("\n".join(f"In {source}, {_explain(e)}" for e in error.errors())) from None
