"""Sample participants' cards as rows, for `study trials`."""

from collections.abc import Iterable, Iterator, Sequence

from cards.steps import NO_ITEM
from cards.text import join_cell
from studies.design.sampling import SampleCard, SamplePerson

HEADINGS = (
    *(
        "participant",
        "condition",
        "visit",
        "block",
        "round",
        "kind",
        "prompt",
        "answer",
        "options",
        "correct",
    ),
    *("cell", "day", "card", "role", "trial", "item", "direction", "exposure", "lag", "seconds", "feedback"),
)


def trial_rows(
    people: Iterable[SamplePerson], columns: Sequence[str], *, pages: bool
) -> Iterator[list[object]]:
    """With the headings first. `columns` are the decks' and the factors'."""
    further = [name for name in dict.fromkeys(columns) if name not in ("prompt", "answer")]
    yield [*HEADINGS, *(f"item_{name}" if name in HEADINGS else name for name in further)]
    for person in people:
        for visit in person.visits:
            for each in visit.cards:
                if each.card.attempt == 1 and (pages or each.card.item != NO_ITEM):
                    who = person.number, person.condition.name, visit.occasion.name
                    cells = (each.scene.cell(name).text for name in further)
                    yield [*who, *_card(each), person.cell + 1, f"{visit.day:.2f}", *_place(each), *cells]


def _card(sample: SampleCard) -> list[object]:
    card, scene, turn, _ = sample
    options = join_cell(scene.deck.items[option].answer for option in card.options)
    correct = str(turn.outcome.is_right).lower() if turn.outcome.is_judged else ""
    return [
        scene.slot.path,
        scene.slot.round,
        card.kind,
        scene.shown.prompt,
        scene.shown.answer,
        options,
        correct,
    ]


def _place(sample: SampleCard) -> list[object]:
    card, scene, *_ = sample
    item, direction = scene.shown.id * (card.item != NO_ITEM), scene.direction or scene.protocol.direction
    seconds = f"{scene.seconds(card.kind):g}"
    feedback = scene.feedback if card.kind.is_reviewed else ""
    return [
        card.number,
        scene.slot.role,
        scene.trial_name,
        item,
        direction,
        scene.exposure,
        scene.lag,
        seconds,
        feedback,
    ]
