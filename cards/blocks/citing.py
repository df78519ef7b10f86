"""A setting may cite a value, as in `feedback = "{told}"`: one of the condition's, or an item's column."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from pydantic import ValidationInfo, ValidatorFunctionWrapHandler, field_validator
from pydantic.fields import FieldInfo

from cards.settings import fields_of, read, written
from cards.text import truth

Part = TypeVar("Part")
_CITE = re.compile(r"\{([^{}\n]{1,100})\}")


def is_cite(value: object) -> bool:
    return isinstance(value, str) and bool(_CITE.fullmatch(value))


def may_cite(name: str, setting: FieldInfo) -> bool:
    """In place of its whole value. The texts inside a list or a table can always cite."""
    return name != "name" and isinstance(setting.default, str | float | int | None)


class Citing:
    """Settings that may hold a cite in place of a value of their type, until they are `filled`."""

    @field_validator("*", mode="wrap")
    @classmethod
    def _keep_cite(cls, value: Any, check: ValidatorFunctionWrapHandler, about: ValidationInfo) -> Any:
        name = about.field_name or ""
        return value if is_cite(value) and may_cite(name, fields_of(cls)[name]) else check(value)


def cited(value: Any) -> Iterator[str]:
    """The names that are cited anywhere in a setting or a part."""
    if isinstance(value, str):
        yield from _CITE.findall(value)
    elif fields_of(type(value)):
        yield from cited(written(value))
    elif isinstance(value, Mapping | tuple | list):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from cited(each)


def as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def filled(part: Part, values: Mapping[str, object]) -> Part:
    """Checked again with these values in it. Other cites stay."""
    return read(type(part), _filled(part, values))


def filled_text(text: str, values: Mapping[str, object]) -> str:
    return _CITE.sub(lambda cite: as_text(values.get(cite[1], cite[0])), text)


def _filled(value: Any, values: Mapping[str, object]) -> Any:
    if known := fields_of(type(value)):
        given = {name: _filled(getattr(value, name), values) for name in written(value)}
        typed = {name: _typed(each, known[name].default) for name, each in given.items()}
        return {name: each for name, each in typed.items() if each is not None}
    if isinstance(value, Mapping):
        return {name: _filled(each, values) for name, each in value.items()}
    if isinstance(value, tuple):
        return [_filled(each, values) for each in value]
    return filled_text(value, values) if isinstance(value, str) else value


def _typed(value: Any, default: object) -> Any:
    """A column holds only text. An empty one leaves the default, and a misfit is refused later."""
    if not isinstance(value, str) or isinstance(default, str):
        return value
    if not value:
        return None
    if isinstance(default, bool):
        return value if (said := truth(value)) is None else said
    try:
        return float(value)
    except ValueError:
        return value
