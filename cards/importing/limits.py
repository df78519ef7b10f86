"""How much a deck file may hold. Each limit was chosen by judgement, and docs/decks.md states it."""

MEGABYTE = 1024 * 1024
MAX_TEXT_BYTES = 30 * MEGABYTE
MAX_ARCHIVE_BYTES = 300 * MEGABYTE  # mostly sound and pictures, which are never unpacked
MAX_COLLECTION_BYTES = 200 * MEGABYTE
MAX_WORKBOOK_BYTES = 50 * MEGABYTE
MAX_WORKBOOK_ELEMENTS = 2_000_000  # of XML; a filled cell takes two to four
MAX_WORKBOOK_DEPTH = 50
MAX_ROWS = 60_000  # with the empty and skipped ones
MAX_CELLS = 2_000_000
MAX_MARKS = 5_000_000  # 250 tags to each of the most items, as a deck made from a dictionary has
MAX_ITEMS = 20_000
MAX_TEXT = 5000  # characters in one field of an item
MAX_MARKUP = 50_000  # the same, with its markup
MAX_FIELD_TAGS = 2000  # a field with more is taken as text, and so is too long
MAX_FIELD_DEPTH = 40  # markup that is nested deeper is left out
MAX_KEPT_COLUMNS = 50  # beside the prompt and the answer
MAX_EXTRA_TEXT = 50_000_000  # characters of markup and other columns, in a whole deck
MAX_ANSWERS = 50
MAX_TAGS = 50
MAX_DELETIONS = 100  # in one note
MAX_CLOZE_DEPTH = 10
MAX_TEMPLATE = 200_000  # characters on one side of an Anki card; some carry a whole script
MAX_LAYOUT_CHARACTERS = 50_000_000  # of templates read, once for each pattern of filled fields
MAX_REVIEWS = 500_000
