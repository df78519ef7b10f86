"""A small synonym deck, ways to play it, and model-written labels."""

from django.contrib.auth.models import AnonymousUser

from cards import store
from cards.deck import Deck
from cards.item import Item
from cards.protocol import Protocol
from jobs.running import run_pending
from students.sessions.answers import submit_answer
from students.sessions.start import start_session

WORDS = Deck(
    tuple(
        Item(word, answers, definition=meaning, high_context=high, low_context=f"It seemed {word} to us.")
        for word, answers, meaning, high in [
            (
                "limpid",
                ("clear", "transparent"),
                "easy to see through",
                "We saw every fish in the limpid pool.",
            ),
            ("doleful", ("sad",), "full of sorrow", "The doleful child wept."),
            ("gelid", ("cold", "icy"), "very cold", "The gelid wind froze the pond."),
            ("fleet", ("fast",), "quick on its feet", "The fleet deer outran the wolves."),
            ("puny", ("weak",), "small and weak", "His puny arms could not lift it."),
        ]
    )
)
LIMPID = Deck(WORDS.items[:1])

# Best fit, strongly related, weakly related, unrelated, and opposite.
_RESPONSES = {
    ("limpid", "clear"): "transparent pure shiny potato murky",
    ("doleful", "sad"): "sorrowful gloomy tired wooden cheerful",
    ("gelid", "cold"): "freezing cool wet polite hot",
    ("fleet", "fast"): "swift nimble eager purple slow",
    ("puny", "weak"): "feeble small young musical strong",
    ("irate", "angry"): "furious annoyed loud round calm",
    ("opulent", "rich"): "luxurious expensive pretty damp poor",
    ("timorous", "timid"): "fearful shy quiet square bold",
    ("arid", "dry"): "parched barren hot funny wet",
    ("sage", "wise"): "sensible clever old sticky foolish",
}
LABELS = [
    (target, response, reference, max(4 - place, 1), "antonym" * (place == 4))
    for (target, reference), responses in _RESPONSES.items()
    for place, response in enumerate(responses.split())
]


def labelled_file(labels=LABELS):
    return "\n".join(
        ["target,response,references,level,relation", *(",".join(map(str, row)) for row in labels)]
    )


def start(deck=LIMPID, cards=6, *, cohort=None, learner=None, seed=1, quiz=0, **settings):
    protocol = Protocol(
        policy="synonyms", cards=cards, reveal_chance=1.0, quiz_trained=quiz, policy_settings=settings
    )
    name = f"words-{len(deck.items)}"
    stored = store.usable_decks(AnonymousUser()).filter(name=name).first()
    version = stored.current if stored else store.save_deck(deck, name, public=True)
    return start_session(version, protocol, cohort=cohort, learner=learner, seed=seed)


def answer(session, *responses):
    """Each response is scored before the next is given."""
    for response in responses:
        session = submit_answer(session, session.step, response)
        run_pending()
    return session
