"""A design as TOML that is good to read: no setting at its default, and a short table on one line."""

from collections.abc import Iterator, Mapping
from typing import Any

import tomli_w

from cards.settings import fields_of, written
from studies.schema import FORMAT, Design

WIDTH = 110  # of a line, past which a table or a list is spread out


def as_toml(design: Design) -> str:
    return "\n".join(_lines({"format": FORMAT, **_departures(design)}, ())) + "\n"


def _departures(value: Any) -> Any:
    if known := fields_of(type(value)):
        given = {name: getattr(value, name) for name in sorted(written(value), key="name".__ne__)}
        changed = {name: _departures(each) for name, each in given.items() if each != known[name].default}
        return {name: each for name, each in changed.items() if each != {}}
    if isinstance(value, Mapping):
        return {name: _departures(each) for name, each in value.items()}
    if isinstance(value, tuple | list):
        return [_departures(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _lines(table: Mapping[str, Any], path: tuple[str, ...]) -> Iterator[str]:
    """A table's own settings come first, since a heading ends them."""
    headed = {}
    for name, value in table.items():
        is_outlined = not path or (path, name) == (("visits",), "blocks")
        text = None if is_outlined and _has_tables(value) else _setting(name, value)
        if text is None:
            headed[name] = value
        else:
            yield text
    for name, value in headed.items():
        inner = (*path, name)
        heading = ".".join(map(_key, inner))
        for each in [value] if isinstance(value, Mapping) else value:
            own = list(_lines(each, inner))
            if not isinstance(value, Mapping):
                yield from ("", f"[[{heading}]]")
            elif not own or own[0]:  # a heading with only headings under it says nothing
                yield from ("", f"[{heading}]")
            yield from own


def _has_tables(value: Any) -> bool:
    is_list = isinstance(value, list) and bool(value)
    return isinstance(value, Mapping) or (is_list and all(isinstance(each, Mapping) for each in value))


def _setting(name: str, value: Any) -> str | None:
    """None for tables that need headings."""
    if not isinstance(value, Mapping | list):
        return tomli_w.dumps({name: value}, multiline_strings=True).rstrip("\n")
    line = f"{_key(name)} = {_inline(value)}"
    if len(line) <= WIDTH and not (name == "blocks" and len(value) > 1):
        return line
    if isinstance(value, Mapping):
        return None
    rows = [f"  {_inline(each)}," for each in value]
    if _has_tables(value) and max(map(len, rows)) > WIDTH:
        return None
    return "\n".join([f"{_key(name)} = [", *rows, "]"])


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{_key(name)} = {_inline(each)}" for name, each in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return tomli_w.dumps({"x": value}).removeprefix("x = ").rstrip("\n")


def _key(name: str) -> str:
    return tomli_w.dumps({name: 0}).removesuffix(" = 0\n")
