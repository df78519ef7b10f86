"""Latin nouns of the five declensions. A preposition gives the accusative and the ablative a meaning."""

from collections.abc import Iterator
from itertools import product

from cards.bundled.readings import merge_readings
from cards.deck import Deck
from cards.item import Item

# The Latin preposition and the English ones. The first of those is shown.
_CASES = {
    "NOM": ("", ("",)),
    "ACC": ("ad ", ("toward ", "towards ", "to ")),
    "GEN": ("", ("of ",)),
    "DAT": ("", ("for ", "to ")),
    "ABL": ("cum ", ("with ",)),
}
# Singular then plural, in the order of _CASES. "=" is the nominative singular again.
_ENDINGS = {
    "1": "= am ae ae ā ae ās ārum īs īs",
    "2": "= um ī ō ō ī ōs ōrum īs īs",
    "2n": "= = ī ō ō a a ōrum īs īs",
    "3": "= em is ī e ēs ēs um ibus ibus",
    "3i": "= em is ī e ēs ēs ium ibus ibus",
    "3n": "= = is ī e a a um ibus ibus",
    "4": "= um ūs uī ū ūs ūs uum ibus ibus",
    "5": "= em eī eī ē ēs ēs ērum ēbus ēbus",
    "5i": "= em ēī ēī ē ēs ēs ērum ēbus ēbus",
}
# The nominative, the stem, the declension, and each English sense in the singular and plural.
_NOUNS = """
puella puell 1 girl/girls
amīcus amīc 2 friend/friends
rēgīna rēgīn 1 queen/queens
equus equ 2 horse/horses
dōnum dōn 2n gift/gifts present/presents
nauta naut 1 sailor/sailors
puer puer 2 boy/boys
fēmina fēmin 1 woman/women
servus serv 2 slave/slaves servant/servants
templum templ 2n temple/temples
agricola agricol 1 farmer/farmers
magister magistr 2 teacher/teachers master/masters
rosa ros 1 rose/roses
lupus lup 2 wolf/wolves
oppidum oppid 2n town/towns
īnsula īnsul 1 island/islands
liber libr 2 book/books
verbum verb 2n word/words
rēx rēg 3 king/kings
māter mātr 3 mother/mothers
pater patr 3 father/fathers
mīles mīlit 3 soldier/soldiers
soror sorōr 3 sister/sisters
frāter frātr 3 brother/brothers
leō leōn 3 lion/lions
dux duc 3 leader/leaders general/generals
nōmen nōmin 3n name/names
corpus corpor 3n body/bodies
flūmen flūmin 3n river/rivers
urbs urb 3i city/cities
hostis host 3i enemy/enemies
mōns mont 3i mountain/mountains
manus man 4 hand/hands
exercitus exercit 4 army/armies
rēs r 5 thing/things matter/matters
diēs di 5i day/days
"""


def deck() -> Deck:
    # Most printed Latin has no macrons, so a learner who leaves them out is not wrong.
    return Deck(merge_readings(readings()), "Latin nouns", "la", "en", forgive_accents=True)


def readings() -> Iterator[Item]:
    """An item for every cell of every table."""
    for lemma, stem, declension, *senses in map(str.split, _NOUNS.strip().splitlines()):
        cells = product(("SG", "PL"), _CASES.items())
        for (number, (case, (latin, english))), ending in zip(
            cells, _ENDINGS[declension].split(), strict=True
        ):
            nouns = [sense.split("/")[number == "PL"] for sense in senses]
            answers = [
                lead + article + noun
                for noun in nouns
                for lead in english
                for article in _articles(noun, number)
            ]
            yield Item(
                latin + (lemma if ending == "=" else stem + ending), tuple(answers), lemma, (case, number)
            )


def _articles(noun: str, number: str) -> tuple[str, ...]:
    return ("the ", "") if number == "PL" else ("the ", "an " if noun[0] in "aeiou" else "a ", "")
