"""Carrying a sitting over to a new version of its deck.

A session keeps its version, so that its rows keep their meaning. The sitting goes on in another, which takes
over its address and its counts, and reads the turns so far through `Session.parts`.
"""

from collections.abc import Callable, Iterable
from typing import Any

from django.db import transaction

from cards.kinds import recall_kind
from cards.models import DeckVersion
from students.history import session_turns
from students.models import Session, new_label, new_token, state_of
from students.sessions.acting import spend_step
from students.sessions.playing import replayed

EDIT = "edit"


@transaction.atomic
def continue_on(session: Session, version: DeckVersion) -> bool:
    """If its items are no longer there one for one, the sitting ends instead, and this is False."""
    old = Session.objects.select_for_update().filter(pk=session.pk, token=session.token).first()
    if old is None or old.deck_version_id == version.pk:  # a repeat of this request has done it
        return True
    same = {field.attname: getattr(old, field.attname) for field in Session._meta.concrete_fields}
    new = Session(**same | {"id": None, "label": new_label(), "deck_version_id": version.pk})

    def place(item: int) -> int | None:
        return new.deck.position_of.get(old.deck.items[item].id)

    pool = {place(item) for item in old.setup.pool}
    is_whole = len(pool.intersection(new.deck.training)) == len(old.setup.pool)
    if old.is_scripted or not is_whole or recall_kind(new.deck) != recall_kind(old.deck):
        spend_step(old, None, EDIT, {})
        return False
    turns, waiting, address = session_turns(old), old.card, old.get_absolute_url()
    Session.objects.filter(pk=old.pk).update(
        token=new_token(),
        exit_path=address,
        step=old.step + 1,
        spent_steps=old.step,
        cards_done=0,
        state=state_of(None) | {"continued": True},
        finished_at=old.finished_at or old.active_at,
    )
    new.continues_id, new.plan = old.continues_id or old.pk, old.plan | _moved(old, place)
    new.card_offset = -turns[-1].number if turns else 0  # so that its own rows count from 1
    new.save()
    if waiting:
        waiting = waiting._replace(item=new.deck.position_of[old.deck.items[waiting.item].id])
    spend_step(new, waiting and replayed(new).redrawn(waiting), EDIT, {})
    return True


def _moved(old: Session, place: Callable[[int], int | None]) -> dict[str, Any]:
    """What its plan says of items, in their new positions."""

    def placed(rows: Iterable[Any]) -> list[list[Any]]:
        return [[at, *rest] for item, *rest in rows if (at := place(item)) is not None]

    plan = old.setup.plan
    lists = {"pool": plan.pool, "seen": plan.seen, "guessable": plan.guessable}
    moved = {name: [at for (at,) in placed(zip(items))] for name, items in lists.items()}
    return moved | {"own_answers": placed(plan.own_answers or ()), "asides": placed(plan.asides)}
