"""Anki packages of all three generations."""

from cards.importing.anki.collection import COLLECTIONS
from cards.importing.anki.package import read_package

__all__ = ["COLLECTIONS", "read_package"]
