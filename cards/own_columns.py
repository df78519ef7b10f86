"""The headings that mean something in deck CSV."""

from cards.content import SETTINGS
from cards.ids import ID_COLUMN
from cards.item import DETAILS

# A column's markup stands in a column of its own. In a file that has one, all other cells are plain text.
HTML_SUFFIX = "_html"
# The first row holds the settings, so the file stays one table under one header.
SETTING_COLUMNS = {f"deck_{name}": name for name in SETTINGS}
OWN_COLUMNS = {"prompt", "answer", *DETAILS, ID_COLUMN, *SETTING_COLUMNS}
