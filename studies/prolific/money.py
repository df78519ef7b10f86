"""Prolific counts in cents everywhere but in a list of bonuses. Melil counts in whole currency."""

from decimal import Decimal


def to_cents(amount: Decimal) -> int:
    return int(amount * 100)


def from_cents(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)
