"""Twenty Spanish verbs in three tenses. Forms have no pronoun, so that the ending must tell the person."""

from collections.abc import Iterator

from cards.bundled.readings import merge_readings
from cards.deck import Deck
from cards.item import Item

# The English is the plain form, the third person and the past. A second sense follows a slash.
_VERBS = {
    "hablar": "speak speaks spoke/talk talks talked",
    "comer": "eat eats ate",
    "vivir": "live lives lived",
    "tener": "have has had",
    "ir": "go goes went",
    "ser": "be is was",
    "estar": "be is was",
    "hacer": "do does did/make makes made",
    "trabajar": "work works worked",
    "beber": "drink drinks drank",
    "escribir": "write writes wrote",
    "decir": "say says said/tell tells told",
    "querer": "want wants wanted/love loves loved",
    "venir": "come comes came",
    "ver": "see sees saw",
    "dar": "give gives gave",
    "saber": "know knows knew",
    "poner": "put puts put",
    "pensar": "think thinks thought",
    "dormir": "sleep sleeps slept",
}
_PERSONS = {
    ("1", "SG"): ("I",),
    ("2", "SG"): ("you",),
    ("3", "SG"): ("he", "she", "it"),
    ("1", "PL"): ("we",),
    ("2", "PL"): ("you all", "you"),
    ("3", "PL"): ("they",),
}
_ENDINGS = {
    "PRS": {"ar": "o as a amos áis an", "er": "o es e emos éis en", "ir": "o es e imos ís en"},
    "PST": {"ar": "é aste ó amos asteis aron"} | dict.fromkeys(("er", "ir"), "í iste ió imos isteis ieron"),
}
_IRREGULAR = {
    "PRS": {
        "tener": "tengo tienes tiene tenemos tenéis tienen",
        "ir": "voy vas va vamos vais van",
        "ser": "soy eres es somos sois son",
        "estar": "estoy estás está estamos estáis están",
        "hacer": "hago haces hace hacemos hacéis hacen",
        "decir": "digo dices dice decimos decís dicen",
        "querer": "quiero quieres quiere queremos queréis quieren",
        "venir": "vengo vienes viene venimos venís vienen",
        "ver": "veo ves ve vemos veis ven",
        "dar": "doy das da damos dais dan",
        "saber": "sé sabes sabe sabemos sabéis saben",
        "poner": "pongo pones pone ponemos ponéis ponen",
        "pensar": "pienso piensas piensa pensamos pensáis piensan",
        "dormir": "duermo duermes duerme dormimos dormís duermen",
    },
    "PST": {
        "tener": "tuve tuviste tuvo tuvimos tuvisteis tuvieron",
        "ir": "fui fuiste fue fuimos fuisteis fueron",
        "ser": "fui fuiste fue fuimos fuisteis fueron",
        "estar": "estuve estuviste estuvo estuvimos estuvisteis estuvieron",
        "hacer": "hice hiciste hizo hicimos hicisteis hicieron",
        "decir": "dije dijiste dijo dijimos dijisteis dijeron",
        "querer": "quise quisiste quiso quisimos quisisteis quisieron",
        "venir": "vine viniste vino vinimos vinisteis vinieron",
        "ver": "vi viste vio vimos visteis vieron",
        "dar": "di diste dio dimos disteis dieron",
        "saber": "supe supiste supo supimos supisteis supieron",
        "poner": "puse pusiste puso pusimos pusisteis pusieron",
        "dormir": "dormí dormiste durmió dormimos dormisteis durmieron",
    },
}
_FUTURE_ENDINGS = "é ás á emos éis án"
_FUTURE_STEMS = {
    "tener": "tendr",
    "hacer": "har",
    "decir": "dir",
    "querer": "querr",
    "venir": "vendr",
    "saber": "sabr",
    "poner": "pondr",
}


def deck() -> Deck:
    return Deck(merge_readings(readings()), "Spanish verbs", "es", "en")


def readings() -> Iterator[Item]:
    """An item for every cell of every table, a tense at a time."""
    for tense in "PRS", "PST", "FUT":
        for verb, english in _VERBS.items():
            senses = [sense.split() for sense in english.split("/")]
            if tense == "PRS":
                yield Item(verb, tuple(lead + s[0] for s in senses for lead in ("to ", "")), verb, ("NFIN",))
            for form, (person, subjects) in zip(_forms(verb, tense), _PERSONS.items(), strict=True):
                answers = (f"{who} {_english(sense, tense, who)}" for sense in senses for who in subjects)
                yield Item(form, tuple(answers), verb, (tense, *person))


def _forms(verb: str, tense: str) -> list[str]:
    if tense == "FUT":
        return [_FUTURE_STEMS.get(verb, verb) + ending for ending in _FUTURE_ENDINGS.split()]
    if verb in _IRREGULAR[tense]:
        return _IRREGULAR[tense][verb].split()
    return [verb[:-2] + ending for ending in _ENDINGS[tense][verb[-2:]].split()]


def _english(sense: list[str], tense: str, subject: str) -> str:
    plain, third, past = sense
    is_third = subject in _PERSONS["3", "SG"]
    if plain == "be" and tense != "FUT" and not is_third:
        plain, past = ("am", "was") if subject == "I" else ("are", "were")
    return {"PRS": third if is_third else plain, "PST": past, "FUT": f"will {plain}"}[tense]
