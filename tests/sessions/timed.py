"""Sessions that run a few blocks of one trial."""

from cards import store
from cards.blocks.parts import Block
from cards.blocks.script import Script
from cards.blocks.trials import Trial
from cards.settings import read
from students.sessions.start import start_session
from tests.playing import ANIMALS

IN_ORDER = {"name": "cards", "trial": "only", "order": "listed"}
SURE = {"rating": "How sure are you?", "scale": ["Unsure", "Sure"]}


def start_trial(*blocks, version=None, **trial):
    script = Script([read(Block, each) for each in blocks or [IN_ORDER]], {"only": read(Trial, trial)})
    return start_session(version or store.save_deck(ANIMALS, "timed", public=True), script=script, seed=1)


def logged(session, *fields):
    return list(session.events.order_by("sequence").values_list(*fields))
