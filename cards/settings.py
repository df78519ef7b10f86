"""Settings that people write. One definition checks a file, through pydantic, and draws a form."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar, dataclass_transform, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    Strict,
    TypeAdapter,
    ValidationError,
)
from pydantic.dataclasses import dataclass
from pydantic.fields import FieldInfo

from cards.errors import InputError
from cards.text import UNSTORABLE

if TYPE_CHECKING:
    from pydantic_core import CoreSchema, ErrorDetails

Part = TypeVar("Part")
Place = tuple[str | int, ...]

# Each is far above what a study needs.
LONGEST_LINE = 200
LONGEST_TEXT = 50_000
MOST_LINES = 300
MARKDOWN = "Markdown: **bold**, lists, headings and [links](https://example.org)."
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")

# Strict, since a quoted number or a `true` in a number's place is a slip. 35.0 for 35 is not.
Whole = Annotated[int, Strict(), BeforeValidator(lambda n: int(n) if type(n) is float and n % 1 == 0 else n)]
Number = Annotated[float, Strict()]
Switch = Annotated[bool, Strict()]


def _plain(text: str) -> str:
    if UNSTORABLE.search(text):
        raise InputError("This must be plain text.")
    return text.replace("\r\n", "\n").strip()


Text = Annotated[str, AfterValidator(_plain)]
# A list may hold 18 for "18".
_Line = Annotated[
    Text, Field(max_length=LONGEST_LINE), BeforeValidator(lambda n: str(n) if type(n) is int else n)
]
Lines = Annotated[tuple[_Line, ...], Field(max_length=MOST_LINES)]


def setting(default: Any, label: str, help: str = "", **limits: Any) -> Any:
    longest = {"max_length": LONGEST_LINE} if isinstance(default, str) else {}
    return Field(default=default, title=label, description=help, **longest | limits)


def passage(label: str, help: str, lines: int) -> Any:
    return setting("", label, help, max_length=LONGEST_TEXT, json_schema_extra={"lines": lines})


def check_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"Two {what} are both called {name!r}.")


class OneOf:
    """Annotates a text that must be one of these keys, in any letter case. A form shows their labels."""

    def __init__(self, choices: Mapping[str, str] | Iterable[str]) -> None:
        self.labels = dict(choices) if isinstance(choices, Mapping) else {key: key for key in choices}

    def __get_pydantic_core_schema__(self, source: type, handler: GetCoreSchemaHandler) -> "CoreSchema":
        any_case = BeforeValidator(lambda text: text.strip().lower() if isinstance(text, str) else text)
        return handler.generate_schema(Annotated[Literal[tuple(self.labels)], any_case])


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)  # building one takes milliseconds

# Where pydantic would speak of Python's types.
_CAUSES = {
    "dataclass_type": "This must be a table of settings.",
    "dict_type": "This must be a table of settings.",
    "tuple_type": 'This must be a list: ["one", "two"], or tables that each stand under a line [[{key}]].',
    "string_type": "This must be text, in quotes.",
    "string_unicode": "This must be plain text.",
    "bool_type": "This must be true or false, unquoted.",
    "int_type": "This must be a whole number, unquoted.",
    "float_type": "This must be a number, unquoted.",
    "literal_error": "This must be {expected}.",
    "greater_than_equal": "This must be at least {ge:,.10g}.",
    "less_than_equal": "This must be at most {le:,.10g}.",
    "string_too_long": "This can have at most {max_length:,} characters.",
    "too_long": "There can be at most {max_length:,} of these.",
    "value_error": "{error}",
}


class SettingError(InputError):
    """A fault in some settings. A file shows it with its place, and a form beside the field.

    Attributes:
        cause: A sentence that needs no file to be understood.
        place: The keys, and the positions in lists, that lead to the fault.
    """

    def __init__(self, cause: str, place: Place = ()) -> None:
        # Spelled as in TOML: "[[conditions]] number 2: [protocol]: cards: ...".
        steps = [
            f"[[{key}]] number {after + 1}" if isinstance(after, int) else f"[{key}]" if after else key[:40]
            for key, after in zip_longest(place, place[1:])
            if isinstance(key, str)
        ]
        super().__init__(": ".join([*steps, cause]))
        self.cause, self.place = cause, place


@dataclass_transform(frozen_default=True, field_specifiers=(Field,))
def settings(part: type[Part]) -> type[Part]:
    """Makes a frozen dataclass that refuses unknown keys."""
    config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
    return dataclass(frozen=True, config=config)(part)  # type: ignore[return-value]


def fields_of(part: type) -> dict[str, FieldInfo]:
    return getattr(part, "__pydantic_fields__", {})


def read(part: type[Part], given: object) -> Part:
    """Anything unknown or doubtful is a `SettingError`."""
    try:
        return _adapter(part).validate_python(given)
    except ValidationError as error:
        raise _in_plain_words(part, error.errors()[0]) from None


@contextmanager
def under(*place: str | int) -> Iterator[None]:
    """Say where the settings that are read inside stand."""
    try:
        yield
    except InputError as error:
        raise _placed(error, place) from None


@contextmanager
def within(name: str) -> Iterator[None]:
    """Say which file or condition an error is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def written(value: Any) -> Any:
    """The reverse of `read`: plain data, without the settings that are both empty and at their default."""
    if known := fields_of(type(value)):
        plain = {name: written(getattr(value, name)) for name in known}
        return {name: each for name, each in plain.items() if _says_something(each, known[name])}
    if isinstance(value, Mapping):
        return {name: written(each) for name, each in value.items()}
    return [written(each) for each in value] if isinstance(value, tuple | list) else value


def _says_something(value: Any, setting: FieldInfo) -> bool:
    """Where the default is no limit at all, 0 says something."""
    return bool(value or default_of(setting)) or (setting.default is None and value is not None)


def default_of(setting: FieldInfo) -> Any:
    """None for a table."""
    return None if setting.default_factory else setting.default


def _placed(error: InputError, place: Place) -> SettingError:
    if isinstance(error, SettingError):
        return SettingError(error.cause, (*place, *error.place))
    return SettingError(str(error), place)


def _in_plain_words(part: type, fault: "ErrorDetails") -> SettingError:
    place, context = fault["loc"], fault.get("ctx", {})
    if place and isinstance(place[-1], int) and not fields_of(_part_at(part, place)):
        place = place[:-1]  # an entry of a list of texts or numbers
    if isinstance(context.get("error"), InputError):
        return _placed(context["error"], place)
    if fault["type"] == "unexpected_keyword_argument":
        known = ", ".join(fields_of(_part_at(part, place[:-1]))) or "none"
        return SettingError(f"There is no such setting. Here there are: {known}.", place)
    is_long_text = fault["type"] == "too_long" and isinstance(fault["input"], str)
    cause = _CAUSES.get("string_too_long" if is_long_text else fault["type"])
    return SettingError(
        cause.format(key=place and place[-1], **context) if cause else f"{fault['msg']}.", place
    )


def _part_at(part: Any, place: Place) -> type:
    for key in place:
        known = fields_of(part)
        part = known[str(key)].annotation if known else next(filter(fields_of, get_args(part)), object)
    return part
