"""Names that give nothing away."""

import secrets


def new_label() -> str:
    """An opaque id. It starts with a letter so that no spreadsheet reads it as a number."""
    return "m" + secrets.token_hex(6)


def new_token() -> str:
    """A secret for an address: 192 bits."""
    return secrets.token_urlsafe(24)
