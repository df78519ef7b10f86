"""What some sittings of one course came to. It rests on nothing that was answered after them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q

from cards.deck import Deck
from cards.item import Item
from cards.models import DeckVersion
from knowledge.morphemes import ENDING, Morpheme, morphology
from practice.courses import Course
from practice.ending.answers import ItemAnswers, answers_by_item
from practice.ending.leeches import leeches
from practice.parts.mistakes import LastOccasions, last_occasions
from practice.parts.part import MOST_IDS, Part
from practice.today import Today
from students.amendments import may_amend
from students.asides import KNOWN, SUSPENDED
from students.history import History
from students.models import Session
from students.scores import standing

_FEWEST_WORDS = 2  # one word alone shows no rule
_MOST_NAMED = 5000  # items in a query. With more, it reads the whole history


@dataclass
class Recap:
    """Of `sessions`, the oldest first, in the words of the last one's version of the deck."""

    course: Course
    sessions: list[Session]

    @property
    def session(self) -> Session:
        return self.sessions[-1]

    @property
    def deck(self) -> Deck:
        return self.session.deck

    @cached_property
    def all(self) -> list[ItemAnswers]:
        return answers_by_item(self.sessions, self.deck)

    @cached_property
    def marked_wrong(self) -> list[ItemAnswers]:
        """With those that the learner has overruled since, so that they can take that back."""
        return [each for each in self.all if each.was_marked_wrong]

    @cached_property
    def missed(self) -> list[ItemAnswers]:
        return [each for each in self.all if each.is_missed]

    @cached_property
    def right(self) -> list[ItemAnswers]:
        return [each for each in self.all if each.is_right]

    @property
    def known(self) -> list[str]:
        return [kind for kind in self._set_aside if kind == KNOWN]

    @property
    def suspended(self) -> list[str]:
        return [kind for kind in self._set_aside if kind == SUSPENDED]

    @cached_property
    def _set_aside(self) -> list[str]:
        """The kind of each amendment that did so."""
        own = [pk for each in self.sessions if each.setup.asides for pk in each.parts]
        return list(standing(KNOWN, SUSPENDED).filter(session__in=own).values_list("kind", flat=True))

    @property
    def unscored(self) -> list[ItemAnswers]:
        return [each for each in self.all if each.awaits_score and not each.is_missed]

    @cached_property
    def to_practise(self) -> list[str]:
        """The ids of the missed items that can still be asked."""
        place, set_aside = self.course.deck.position_of, set(self.course.set_aside)
        ids = (each.item.id for each in self.missed if each.item.id in place)
        return [each for each in ids if place[each] not in set_aside][:MOST_IDS]

    @cached_property
    def leeches(self) -> set[str]:
        """The ids of those to offer to suspend. Homework would ask them all the same."""
        if not may_amend(self.session):
            return set()
        ids = [each.item.id for each in self.missed if each.item.id in self.course.deck.position_of]
        return leeches(self.course, ids[:_MOST_NAMED], self.session.active_at)

    @cached_property
    def suspended_now(self) -> set[str]:
        return {self.course.deck.items[item].id for item in self.course.suspended}

    @property
    def missed_part(self) -> Part:
        return Part.of_items(self.to_practise, "Items that you missed")

    @cached_property
    def put_right(self) -> list[Item]:
        return [each.item for each in self.right if each.position in self._before.missed]

    @cached_property
    def first_right(self) -> list[Item]:
        told = self._before.ever_right | self._before.missed
        return [each.item for each in self.right if each.position not in told]

    @cached_property
    def endings(self) -> list[tuple[Morpheme, int]]:
        """Those that were not known before, each with the number of words on which it is now right."""
        right, missed = ({each.position for each in own} for own in (self.right, self.missed))
        right_now = (self._before.right | right) - missed
        missed_now = (self._before.missed - right) | missed
        return [
            (ending, words)
            for ending in self._endings_right
            if (words := self._words_right(ending, right_now, missed_now))
            and not self._words_right(ending, self._before.right, self._before.missed)
        ]

    @property
    def has_improved(self) -> bool:
        return bool(self.right and (self.put_right or self.first_right or self.endings))

    def _words_right(self, ending: Morpheme, right: Collection[int], missed: Collection[int]) -> int:
        """0 unless the ending is known: right on several words, and last missed on none."""
        words = {morphology(self.deck).lemma_of(item) for item in ending.items if item in right}
        is_known = len(words) >= _FEWEST_WORDS and not any(item in missed for item in ending.items)
        return len(words) if is_known else 0

    @cached_property
    def _endings_right(self) -> list[Morpheme]:
        of_item = morphology(self.deck).of_item
        carried = dict.fromkeys(part for each in self.right for part in of_item[each.position])
        return [part for part in carried if part.kind == ENDING]

    @cached_property
    def _before(self) -> LastOccasions:
        wanted = {each.position for each in self.right}.union(*(each.items for each in self._endings_right))
        ids = [item_id for item_id, position in self.deck.position_of.items() if position in wanted]
        ended, own = self.session.active_at, [pk for each in self.sessions for pk in each.parts]
        others = self.course.sessions.filter(started_at__lt=ended).exclude(pk__in=own)
        only = Q(answered_at__lt=ended) | Q(answered_at=None)
        history = History(others, self.session.deck_version_id, self.session.direction)
        return last_occasions(history, only & Q(item__in=ids) if len(ids) <= _MOST_NAMED else only)


def recaps_of_day(today: Today) -> list[Recap]:
    """One for each course that was practised. Homework is left out, since a test may withhold its answers."""
    sittings = list(filter(may_amend, today.sittings))
    versions = DeckVersion.objects.filter(pk__in={each.deck_version_id for each in sittings})
    deck_of = dict(versions.values_list("pk", "deck"))
    courses = {(course.stored.pk, course.direction): course for course in today.courses}
    found: dict[tuple[int, str], Recap] = {}
    for sitting in sittings:
        if (key := (deck_of[sitting.deck_version_id], sitting.direction)) in courses:
            found.setdefault(key, Recap(courses[key], [])).sessions.append(sitting)
    return list(found.values())
