"""What one column of an item holds."""

import re
from typing import NamedTuple

_ONLY_TAGS = re.compile(r"(?:<[^>]*+>|\s)++")


class Cell(NamedTuple):
    """Something to show: text, markup, pictures or sounds.

    Attributes:
        text: What logs, filters and grading see.
        html: Sanitised markup, where it shows more than the text. A picture or a sound in it is an `img` or
            `audio` element whose `src` is the name of a stored file.
    """

    text: str = ""
    html: str = ""

    @property
    def words(self) -> str:
        """What a learner may read of the text. That of a lone picture or sound is its file's name."""
        return "" if self.html and _ONLY_TAGS.fullmatch(self.html) else self.text

    @property
    def medium(self) -> str:
        if self.words or not self.html:
            return "text"
        return "picture" if "<img" in self.html else "sound"
