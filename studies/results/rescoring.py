"""Lenient scores: wrong typed answers that an experimenter accepts without knowing whose they are."""

from collections import defaultdict
from collections.abc import Mapping
from hashlib import sha256
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from cards.kinds import codes
from students.models import AuditRecord, Event
from studies.models import Leniency, Study

_TYPED = frozenset(codes(lambda kind: kind.is_typed and kind.asks and not kind.is_scored_later))


class WrongResponse(NamedTuple):
    """One text that was given for an item. Nothing in it tells a person or a condition.

    Attributes:
        question: The item's prompt and answer.
        text, key: The response in lower case, and a digest of it with its item.
        events: Those in which it was given.
        is_accepted: None until it has been looked at.
    """

    question: tuple[str, str]
    text: str
    key: str
    events: list[int]
    is_accepted: bool | None


class Leniencies:
    """A study's verdicts. One holds for all who give that text, also later."""

    def __init__(self, cohort_id: int) -> None:
        stored = Leniency.objects.filter(event__session__cohort=cohort_id)
        rows = stored.values_list("event__item", "event__answer", "event__response", "accepted")
        self.verdicts = {(item, answer, _folded(text)): accepted for item, answer, text, accepted in rows}
        self.accepted = sum(self.verdicts.values())

    def accepts(self, kind: str, item: str, answer: str, response: str) -> bool:
        return kind in _TYPED and self.verdicts.get((item, answer, _folded(response)), False)


def wrong_answers(study: Study) -> QuerySet[Event]:
    events = Event.objects.filter(session__cohort=study.cohort_id, session__preview=False)
    return events.filter(kind__in=_TYPED, attempt=1, practice=False, correct=False).exclude(response="")


def wrong_responses(study: Study, events: QuerySet[Event]) -> list[WrongResponse]:
    """In the order of the alphabet, since that of time or of frequency could tell who gave them."""
    given, prompts = defaultdict(list), dict[tuple[str, str], str]()
    for pk, item, prompt, answer, text in events.values_list("pk", "item", "prompt", "answer", "response"):
        given[item, answer, _folded(text)].append(pk)
        # One for the item, where conditions show it in different ways.
        prompts[item, answer] = min(prompt, prompts.get((item, answer), prompt))
    verdicts = Leniencies(study.cohort_id).verdicts
    found = (
        WrongResponse((prompts[key[:2]], key[1]), key[2], _digest(key), ids, verdicts.get(key))
        for key, ids in given.items()
    )
    return sorted(found, key=lambda each: each[:3])


@transaction.atomic
def decide(study: Study, verdicts: Mapping[str, bool], actor: str) -> int:
    """`verdicts` is by `WrongResponse.key`. Returns how many are new or changed."""
    Study.lock(study.pk)
    changed = [
        each
        for each in wrong_responses(study, wrong_answers(study))
        if verdicts.get(each.key, each.is_accepted) != each.is_accepted
    ]
    Leniency.objects.bulk_create(
        [Leniency(event_id=pk, accepted=verdicts[each.key]) for each in changed for pk in each.events],
        update_conflicts=True,
        update_fields=["accepted"],
        unique_fields=["event"],
    )
    if changed:
        detail = {"responses": len(changed), "accepted": sum(verdicts[each.key] for each in changed)}
        AuditRecord.objects.create(actor=actor, action="rescore", cohort=study.cohort, detail=detail)
    return len(changed)


def _folded(text: str) -> str:
    return " ".join(text.lower().split())


def _digest(key: tuple[str, ...]) -> str:
    return sha256(repr(key).encode()).hexdigest()[:16]
