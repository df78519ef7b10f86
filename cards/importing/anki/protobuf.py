"""Protocol Buffers' wire format. Anki's schemas are AGPL, and Melil needs only five of their fields."""

from collections.abc import Iterator

_VARINT, _SIZED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}


def entries(message: bytes) -> Iterator[tuple[int, int | bytes]]:
    """Each field's number and value, as they come."""
    at = 0
    while at < len(message):
        key, at = _varint(message, at)
        number, wire_type = divmod(key, 8)
        if wire_type == _VARINT:
            value, at = _varint(message, at)
            yield number, value
            continue
        size, at = _varint(message, at) if wire_type == _SIZED else (_FIXED_BYTES[wire_type], at)
        if at + size > len(message):
            raise ValueError("The message is cut short.")
        yield number, message[at : at + size]
        at += size


def string(message: bytes, number: int) -> str:
    value = next((value for found, value in entries(message) if found == number), b"")
    return value.decode(errors="replace") if isinstance(value, bytes) else ""


def _varint(message: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(message[at : at + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, at + index + 1
    raise ValueError("The number does not end.")
