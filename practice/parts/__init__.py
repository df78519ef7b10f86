"""Parts of a deck: a tag, a tense, a word's forms, a lesson, a range, or some chosen items."""

from practice.parts.offers import Offer, OfferGroup, offered
from practice.parts.part import Part

__all__ = ["Offer", "OfferGroup", "Part", "offered"]
