"""What one column of an item holds."""

from typing import NamedTuple


class Cell(NamedTuple):
    """Something to show: text, markup, pictures or sounds.

    Attributes:
        text: What logs, filters and grading see.
        html: Sanitised markup, where it shows more than the text. A picture or a sound in it is an `img` or
            `audio` element whose `src` is the name of a stored file.
    """

    text: str = ""
    html: str = ""
