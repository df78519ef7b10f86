"""From a condition's design to the deck version and protocol that its sessions use."""

from dataclasses import replace

from django.db import transaction

from cards import bundled, policies, store
from cards.cipher import encipher, make_key, parse_key
from cards.content import checksum, to_content
from cards.deck import Deck
from cards.errors import InputError
from cards.models import DeckVersion, StoredDeck
from cards.protocol import Protocol
from cards.settings import within
from knowledge.planning import policy as planner
from knowledge.versions import shipped_name, version_name
from students.sessions.start import start_session
from studies.models import Condition, Study
from studies.schema import ConditionDesign


def prepare_conditions(study: Study) -> None:
    """Pin each condition to its deck and its knowledge model, as they stand now."""
    study.conditions.all().delete()
    for design in study.design.conditions:
        with within(f"Condition {design.name}"):
            version, protocol = _deck_version(design.deck), Protocol.parse(design.protocol)
            _try_out(version, protocol)
            model = _model_name(version, protocol)
            if design.cipher or design.cipher_key:
                version = _enciphered(version, design)
        Condition.objects.create(
            study=study,
            name=design.name,
            quota=design.quota or None,
            deck_version=version,
            protocol=protocol.to_json(),
            model=model,
        )


def no_such_deck(name: str) -> InputError:
    return InputError(f"There is no deck named {name[:80]!r}. Import it first, and use the name it gets.")


def as_shown(plain: Deck, design: ConditionDesign) -> Deck:
    """Through the condition's cipher, if it has one."""
    if not (design.cipher or design.cipher_key):
        return plain
    key = parse_key(design.cipher_key) if design.cipher_key else make_key(plain, design.cipher)
    return encipher(plain, key)


def _deck_version(name: str) -> DeckVersion:
    if name in bundled.NAMES:
        return store.stored_version(name)
    if (stored := StoredDeck.objects.filter(name=name).first()) and stored.current:
        return stored.current
    raise no_such_deck(name)


def _model_name(version: DeckVersion, protocol: Protocol) -> str:
    """Never a refit, so that a design's results do not depend on who else has used the site."""
    if protocol.policy != planner.NAME:
        return shipped_name()
    deck = store.load(version.pk).facing(protocol.direction)
    return version_name(planner.Planner.read_settings(protocol).fit, deck)


def _try_out(version: DeckVersion, protocol: Protocol) -> None:
    """Start a session and take it back, so that no participant is the first to meet a fault."""
    policies.find(protocol.policy).read_settings(protocol)
    with transaction.atomic():
        start_session(version, protocol, preview=True)
        transaction.set_rollback(True)


def _enciphered(source: DeckVersion, design: ConditionDesign) -> DeckVersion:
    """Stored as a deck of its own, with the same owner, so that logs can name it."""
    hidden, owner = as_shown(store.load(source.pk), design), source.deck.owner
    label = f"cipher {design.cipher or 'key'}"
    deck = replace(hidden, title=f"{source.deck.title[:150]}, {label}")
    made_before = DeckVersion.objects.filter(checksum=checksum(to_content(deck)), deck__owner=owner).first()
    return made_before or store.save_deck(deck, store.free_name(f"{source.deck.name} {label}"), owner=owner)
