"""The kinds of picture and sound that browsers play, told by a file's content and never by its name."""

import re
from typing import NamedTuple


class MediaFormat(NamedTuple):
    """A kind of file.

    Attributes:
        opening: Matches its first bytes.
    """

    content_type: str
    opening: bytes


_XML_PROLOGUE = rb"(?:\xef\xbb\xbf)?(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE svg[^>\[]*(?:\[.*?\]\s*)?>)*+"
# By extension. The signatures are those of the formats' specifications.
FORMATS = {
    "png": MediaFormat("image/png", rb"\x89PNG\r\n\x1a\n"),
    "jpg": MediaFormat("image/jpeg", rb"\xff\xd8\xff"),
    "gif": MediaFormat("image/gif", rb"GIF8[79]a"),
    "webp": MediaFormat("image/webp", rb"RIFF....WEBP"),
    "avif": MediaFormat("image/avif", rb"....ftypavi[fs]"),
    "bmp": MediaFormat("image/bmp", rb"BM....\0\0\0\0"),
    "svg": MediaFormat("image/svg+xml", _XML_PROLOGUE + rb"<svg[\s>]"),
    "mp3": MediaFormat("audio/mpeg", rb"ID3[\x02-\x04]|\0*\xff[\xe2\xe3\xf2\xf3\xfa\xfb]"),
    "aac": MediaFormat("audio/aac", rb"\xff[\xf0\xf1\xf8\xf9]"),
    "m4a": MediaFormat("audio/mp4", rb"....ftyp(?:M4A |mp4[12]|iso[m2]|dash)"),
    "ogg": MediaFormat("audio/ogg", rb"OggS\0"),
    "wav": MediaFormat("audio/wav", rb"RIFF....WAVE"),
    "flac": MediaFormat("audio/flac", rb"fLaC"),
    "webm": MediaFormat("audio/webm", rb"\x1a\x45\xdf\xa3.{0,64}webm"),
}
STORED_NAME = re.compile(rf"[0-9a-f]{{64}}\.(?:{'|'.join(FORMATS)})")
_OPENING_BYTES = 8192  # leaves room for the licence that heads some drawings
_FILE_NAME = re.compile(rf"[^<>|\n]+\.(?:{'|'.join(FORMATS)}|jpeg|oga|opus)", re.IGNORECASE)


def extension_of(data: bytes) -> str | None:
    opening = data[:_OPENING_BYTES]
    return next((name for name, kind in FORMATS.items() if re.match(kind.opening, opening, re.DOTALL)), None)


def content_type(stored_name: str) -> str:
    return FORMATS[stored_name.rpartition(".")[2]].content_type


def is_sound(stored_name: str) -> bool:
    return content_type(stored_name).startswith("audio/")


def is_file_name(text: str) -> bool:
    """Whether it reads as the name of a picture or a sound, as `cat.png` does."""
    return "." in text[-5:] and bool(_FILE_NAME.fullmatch(text))
