"""Bonuses that could not reach anyone, or that nobody could earn."""

from collections.abc import Iterator, Sequence

from cards import store
from cards.blocks.parts import TEST, TRAINING, Block, Selection
from cards.protocol import Protocol
from studies.design.endings import Ending, itineraries
from studies.itinerary import Occasion
from studies.models import Condition
from studies.platforms import SONA
from studies.schema import Design

_UNGRADED = ("none", "rate")


def bonus_faults(design: Design, conditions: Sequence[Condition], reached: Sequence[Ending]) -> Iterator[str]:
    bonus, recruiter = design.bonus, design.recruiter
    if design.offers_bonus and not recruiter.knows_everyone:
        yield "A bonus cannot reach someone who has no id. Make the link require one, or offer no bonus."
    for ending in reached if recruiter.preset is SONA else ():
        if ending.visit and not ending.visit.bonus:
            yield (
                f"The visit {ending.visit.name} would earn nothing, since SONA credits a sign-up only once. "
                "Set a bonus for finishing it: Melil then lists the survey codes that you owe it to."
            )
    stored = {each.name: each for each in conditions}
    for name, itinerary in itineraries(design) if bonus.is_offered else ():
        if condition := stored.get(name):
            paying = (each for each in itinerary.occasions if each.visit.pays_answers)
            asked = {role for each in paying for role in _asked(each.visit.blocks, TRAINING, each, condition)}
            if (bonus.per_quiz_answer or bonus.top_places) and TEST not in asked:
                yield f"There is a bonus for the quiz, but the condition {name} has no quiz."
            if bonus.per_training_answer and TRAINING not in asked:
                yield f"There is a bonus for training answers, but the condition {name} asks for none."


def _asked(blocks: Sequence[Block], role: str, occasion: Occasion, condition: Condition) -> Iterator[str]:
    """The role of each block that has answers which can be right."""
    protocol = Protocol.parse(condition.protocol)
    for block in blocks:
        if not block.when or not any(_has_items(each, condition) for each in (block, *block.also)):
            continue
        yield from _asked(block.blocks, block.role or role, occasion, condition)
        if trial := occasion.trials.get(block.trial):
            asks = trial.respond not in _UNGRADED and bool(trial.answer)
        elif block.order == "policy":
            cards = protocol.cards if block.cap is None else block.cap
            asks = bool(cards) and (block.policy or protocol.policy) != "examples"
        else:
            asks = bool(block.trial)  # which an item's column names
        if asks:
            yield block.role or role


def _has_items(selection: Selection, condition: Condition) -> bool:
    if not selection.when or selection.sample == 0:
        return False
    return selection.items.get("quiz") is not True or bool(store.load(condition.deck_version_id).quiz)
