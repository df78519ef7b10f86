"""A small inflected deck, and logs on it with every kind of row."""

from random import Random

from cards.deck import Deck
from cards.item import Item
from students.logs.rows import LogRow

_FORMS = [
    ("mo {}o", "I {}", "PRS;1;SG"),
    ("ti {}as", "you {}", "PRS;2;SG"),
    ("mo {}uro", "I will {}", "FUT;1;SG"),
    ("ti {}uras", "you will {}", "FUT;2;SG"),
    ("mo {}ebo", "I did {}", "PST;1;SG"),
    ("ti {}ebas", "you did {}", "PST;2;SG"),
]
_VERBS = {"kant": "sing", "dorm": "sleep", "vol": "fly"}
_QUIZ = ("ti kanturas", "mo volebo")

# Its 18 answers do not fit in one of the kernel's vectors.
DECK = Deck(
    tuple(
        Item(
            prompt.format(stem),
            (answer.format(meaning),),
            f"{stem}ar",
            tuple(tags.split(";")),
            quiz=prompt.format(stem) in _QUIZ,
        )
        for stem, meaning in _VERBS.items()
        for prompt, answer, tags in _FORMS
    ),
    title="Small verbs",
)


def row(kind, prompt, response="", *, options=(), deck=DECK, **changes):
    """With the feedback that the tutor would give."""
    answer = deck.items[deck.index_of[prompt]].answer
    feedback = "none" if kind == "EX" else "correct" if response == answer else "incorrect"
    usual = LogRow("L", "", 1, 1, "train", kind, prompt, answer, options, response, feedback, kind == "EX")
    return usual._replace(**changes)


def log(learners, cards=14, deck=DECK, seed=0):
    """Simulated learners, who mostly remember a phrase once they were told its answer."""
    random = Random(seed)
    return [each for number in range(learners) for each in _session(f"L{number}", cards, deck, random)]


def _session(learner, cards, deck, random):
    answers, told = sorted({item.answer for item in deck.items}), set()
    pool = random.sample(deck.training, 5)
    for card, index in enumerate([*random.choices(pool, k=cards), *deck.quiz], 1):
        item = deck.items[index]
        kind = "TP" if item.quiz else random.choice(["EX", "MC", "MC", "TP", "TP"])
        rivals = random.sample([answer for answer in answers if answer != item.answer], 4)
        options = tuple(sorted([item.answer, *rivals])) if kind == "MC" else ()
        for attempt in 1, 2, 3:
            knows = index in told and random.random() < 0.9
            guess = random.choice(options or [*rivals, item.answer, "", "no such phrase"])
            response = "" if kind == "EX" else item.answer if knows else guess
            own = row(kind, item.prompt, response, options=options, deck=deck)
            own = own._replace(learner=learner, card=card, attempt=attempt)
            if item.quiz:
                own = own._replace(phase="quiz", feedback="none")
            elif kind == "TP" and own.feedback == "incorrect":
                own = own._replace(revealed=random.random() < 0.5)
            if own.revealed or own.feedback == "correct":
                told.add(index)
            yield own
            if kind != "MC" or own.feedback == "correct" or random.random() < 0.4:
                break
            options = tuple(option for option in options if option != response)
