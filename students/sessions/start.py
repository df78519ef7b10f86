import secrets
from dataclasses import replace
from functools import partial

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db import transaction

from cards import policies, store
from cards.blocks.scenes import recall_in_test
from cards.blocks.script import Script
from cards.deck import Deck
from cards.errors import InputError
from cards.kinds import recall_kind
from cards.models import DeckVersion
from cards.play import Play
from cards.policies.base import NO_PLAN, Plan
from cards.protocol import NEEDED, PAPER, Protocol
from students import scores
from students.models import Cohort, Learner, Session, SessionScript, new_token, state_of
from students.sessions.playing import EarlierTurns


def default_protocol(deck: Deck) -> Protocol:
    """The paper's, unless the deck's cards call for another policy, or for flips."""
    policy = recall_kind(deck).own_policy
    return Protocol(policy=policy, cards=24, reveal_chance=1.0) if policy else replace(PAPER, flips=NEEDED)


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


def new_seed() -> int:
    return secrets.randbits(53)  # which survive any JSON reader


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
    script: Script | None = None,
    exit_path: str = "",
    seed: int | None = None,
) -> Session:
    deck = store.load(version.pk)
    protocol = protocol or default_protocol(deck)
    if script is None:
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
        seed=new_seed() if seed is None else seed,
        is_scripted=script is not None,
        exit_path=exit_path,
    )
    policy = policies.find(protocol.policy)
    plan = policy.plan(session.setup, EarlierTurns(session) if policy.looks_back else ())
    session.setup = replace(session.setup, plan=plan)
    session.plan = {name: value for name, value in plan._asdict().items() if value != getattr(NO_PLAN, name)}
    play = Play(session.setup, script=script)
    play.earlier = partial(EarlierTurns, session)
    session.state, session.script = state_of(first := play.next_card()), script
    session.finished_at = None if first else session.started_at
    session.save()
    if script:
        SessionScript.objects.create(session=session, content=script.to_json())
    asks_synonyms = any(trial.respond == "synonym" for trial in play.run.script.trials.values())
    if asks_synonyms or recall_in_test(protocol, session.deck).is_scored_later:
        scores.late_scoring.prepare(session)
    return session
