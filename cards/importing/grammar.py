"""From the headings of a conjugation or declension table to UniMorph tags."""

import re
from itertools import pairwise

from cards.text import without_accents

_PRONOUNS = {
    "1;SG": "i yo je j ich io eu ik jag jeg ja ego mina я εγω",
    "2;SG": "tu du jij ty sina ты εσυ",
    "3;SG": "he she it el ella usted ud il elle on er es lui lei ele ela voce hij han hun hon он она",
    "1;PL": "we nosotros nosotras nous wir noi nos wij vi my мы εμεις",
    "2;PL": "vosotros vosotras vous ihr voi vos jullie wy вы εσεις",
    "3;PL": "they ellos ellas ustedes uds ils elles loro eles elas voces oni они",
    "2": "you",
    "3": "sie zij",
}
_CATEGORIES = {
    "1": "1st first",
    "2": "2nd second",
    "3": "3rd third",
    "SG": "singular sing sg singulier singolare",
    "PL": "plural plur pl pluriel plurale",
    "PRS": "present presente pres prs prasens praesens presens",
    "PST": "past pst preterite preterit preterito pret prateritum praeteritum preteritum passe passato pasado"
    " indefinido",
    "FUT": "future futuro futur fut futurum",
    "IPFV": "imperfect imperfecto imparfait imperfetto imperfeito imperfekt impf",
    "PRF": "perfect perfecto perfekt perfeito perfektum",
    "PST;PRF": "pluperfect pluscuamperfecto plusquamperfekt",
    "COND": "conditional condicional conditionnel condizionale cond",
    "IND": "indicative indicativo indicatif indikativ ind",
    "SBJV": "subjunctive subjuntivo subjonctif congiuntivo konjunktiv subj sbjv",
    "IMP": "imperative imperativo imperatif imperativ",
    "V.PTCP": "participle participio participe partizip supine supinum",
    "PST;V.PTCP": "pastparticiple",
    "V.CVB": "gerund gerundio",
    "POS": "affirmative afirmativo",
    "NEG": "negative negativo",
    "PASS": "passive",
    "NOM": "nominative nominativ nom",
    "ACC": "accusative akkusativ acc akk",
    "GEN": "genitive genitiv gen",
    "DAT": "dative dativ dat",
    "ABL": "ablative ablativ abl",
    "VOC": "vocative vokativ voc",
    "INS": "instrumental ins inst",
    "ESS": "locative prepositional loc",
    "PRT": "partitive",
    "MASC": "masculine masculin masculino masc",
    "FEM": "feminine feminin femenino fem",
    "NEUT": "neuter neut",
    "CMPR": "comparative",
    "SPRL": "superlative",
}
# Names that mean something other than their words do. The longer of two that start alike comes first.
_IDIOMS = {
    "preterito perfecto simple": "past",
    "preterito perfecto compuesto": "perfect",
    "preterito perfecto": "perfect",
    "preterito perfeito composto": "perfect",
    "preterito perfeito": "past",
    "passe compose": "perfect",
    "passato prossimo": "perfect",
    "passato remoto": "past",
    "trapassato prossimo": "pluperfect",
    "plus que parfait": "pluperfect",
    "mais que perfeito": "pluperfect",
    "sie sie": "they",
}
_IDIOM = re.compile(rf"\b(?:{'|'.join(_IDIOMS)})\b")
_FILLERS = {"form", "forms", "person", "tense", "simple", "case", "of", "the"}
_AFTER_A_PRONOUN = {"or", "and", "o", "y", "ou", "et", "oder", "und", "e", "as", "m", "f", "all", "guys"}
_AFTER_A_PRONOUN |= {"formal", "informal", "familiar", "polite"}
_PERSON = re.compile(r"([123])p?(s|sg|p|pl)|(s|sg|p|pl)([123])")


def _by_word(table: dict[str, str]) -> dict[str, list[str]]:
    return {word: tags.split(";") for tags, spellings in table.items() for word in spellings.split()}


_PRONOUN_TAGS = _by_word(_PRONOUNS)
_CATEGORY_TAGS = _by_word(_CATEGORIES)


def words(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:100])
    return re.findall(r"[^\W_]+", without_accents(spaced.lower()))


def _terms(heading: str) -> list[str]:
    plain = _IDIOM.sub(lambda idiom: _IDIOMS[idiom[0]], " ".join(words(heading)))
    return [word for word in plain.split() if word not in _FILLERS]


def _known_tags(word: str) -> list[str]:
    if person := _PERSON.fullmatch(word):
        return [person[1] or person[4], "SG" if (person[2] or person[3]).startswith("s") else "PL"]
    return _PRONOUN_TAGS.get(word) or _CATEGORY_TAGS.get(word, [])


def tags(heading: str) -> tuple[str, ...]:
    """A word that names no known category becomes a tag as it is. Of several pronouns the first counts."""
    found: list[str] = []
    pronoun_seen = False
    for word in _terms(heading):
        if not (pronoun_seen and word in _PRONOUN_TAGS):
            found += _known_tags(word) or [word.upper()]
        pronoun_seen |= word in _PRONOUN_TAGS
    return tuple(dict.fromkeys(found))


def names_a_form(heading: str) -> bool:
    telling = [word for word in _terms(heading) if not word.isdigit()]
    known = sum(bool(_known_tags(word)) for word in telling)
    return known > 0 and 2 * known >= len(telling) and len(heading) < 60


def names_a_person(heading: str) -> bool:
    return names_a_form(heading) and not {"1", "2", "3"}.isdisjoint(tags(heading))


def is_phrase(cell: str) -> bool:
    """Whether a pronoun, or an article that is spelt as one, leads another word: "I speak", "el perro"."""
    chunks = [words(chunk) for chunk in re.sub(r"\(.*?\)", "", cell[:100]).split()]
    return any(
        before[-1] in _PRONOUN_TAGS and not (_known_tags(after[0]) or after[0] in _AFTER_A_PRONOUN | _FILLERS)
        for before, after in pairwise(filter(None, chunks))
    )


def is_pronoun(cell: str) -> bool:
    return bool(found := words(cell)) and all(word in _PRONOUN_TAGS for word in found)
