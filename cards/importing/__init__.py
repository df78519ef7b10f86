"""Reading decks from the files that people have."""

from cards.importing.reading import Imported, import_file, read_deck, read_stream
from cards.importing.sheet import Choices, Report

__all__ = ["Choices", "Imported", "Report", "import_file", "read_deck", "read_stream"]
