import secrets
from dataclasses import replace

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db import transaction

from cards import policies, store
from cards.deck import Deck
from cards.errors import InputError
from cards.kinds import recall_kind
from cards.models import DeckVersion
from cards.play import Play, quiz_kind
from cards.policies.base import NO_PLAN, Plan
from cards.protocol import PAPER, Protocol
from students import scores
from students.models import Cohort, Learner, Session, new_token, state_of
from students.sessions.playing import earlier_turns


def default_protocol(deck: Deck) -> Protocol:
    """The paper's, unless the deck's cards call for another policy."""
    policy = recall_kind(deck).own_policy
    return Protocol(policy=policy, cards=24, reveal_chance=1.0) if policy else PAPER


def version_for_guest(user: User | AnonymousUser, name: str) -> DeckVersion:
    """The deck on which this visitor may start a session that belongs to no study."""
    if not (settings.GUEST_PRACTICE or user.is_staff):
        raise PermissionDenied("Guest practice is off on this site.")
    stored = store.usable_decks(user).filter(name=name.replace("\0", "")).first()
    if stored is None or stored.current is None:
        raise InputError(f"There is no public deck named {name[:80]!r}.")
    return stored.current


def check_playable(deck: Deck, protocol: Protocol) -> None:
    policies.find(protocol.policy)
    deck = deck.facing(protocol.direction)
    if protocol.cards and not deck.training:
        raise InputError("Every item of this deck is kept for the quiz, so there is nothing to train on.")
    if not protocol.cards and not (protocol.quiz and deck.quiz):
        raise InputError("This session would be empty: it has no training cards and no quiz items.")


@transaction.atomic
def start_session(
    version: DeckVersion,
    protocol: Protocol | None = None,
    *,
    learner: Learner | None = None,
    cohort: Cohort | None = None,
    condition: str = "",
    preview: bool = False,
    plan: Plan = NO_PLAN,
    exit_path: str = "",
    seed: int | None = None,
) -> Session:
    deck = store.load(version.pk)
    protocol = protocol or default_protocol(deck)
    if protocol.cards or not plan.quiz:
        check_playable(deck, protocol)
    session = Session(
        learner=learner or Learner.objects.create(),
        token=new_token(),
        cohort=cohort,
        condition=condition,
        preview=preview,
        deck_version=version,
        direction=protocol.direction,
        protocol=protocol.to_json(),
        plan=plan._asdict(),
        seed=secrets.randbits(53) if seed is None else seed,  # 53 bits survive any JSON reader
        exit_path=exit_path,
    )
    earlier = earlier_turns(session)
    plan = policies.find(protocol.policy).plan(session.setup, earlier)
    session.setup = replace(session.setup, plan=plan)
    session.plan = {name: value for name, value in plan._asdict().items() if value != getattr(NO_PLAN, name)}
    session.state = state_of(Play(session.setup, earlier=earlier).next_card())
    session.save()
    if quiz_kind(session.setup).is_scored_later:
        scores.late_scoring.prepare(session)
    return session
