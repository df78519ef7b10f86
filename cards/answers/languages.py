"""The small words that may stand before an answer, by language. The table is model-written."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

ARTICLE, INFINITIVE, PRONOUN = "article", "infinitive", "pronoun"
# The order of a language's pronouns. A third character is the gender.
_PERSONS = ("1S", "2S", "3SM", "3SF", "3S", "1P", "2P", "3P")
_FOREIGN_SHARE = 0.1  # of answers with letters that English lacks, past which they are not English


@dataclass(frozen=True)
class Language:
    """A row of the table. Words are divided by spaces.

    Attributes:
        articles: Those that tell no gender, and so may be left out.
        gendered: The articles that do. They are part of the lesson.
        infinitive: Its marker, which may be left out.
        pronouns: Subject pronouns, in the order of `_PERSONS`, divided by commas.
        drops_pronouns: Whether a verb is whole without its pronoun.
        clause: Words that make a sentence of a text, so that its commas divide no list.
        reflexives: Those that stand before a verb. They only help to tell the language.
        fixed: Phrases, divided by commas, whose first word only looks like an article or a marker.
    """

    articles: str = ""
    gendered: str = ""
    infinitive: str = ""
    pronouns: str = ""
    drops_pronouns: bool = False
    clause: str = ""
    reflexives: str = ""
    fixed: str = ""

    @cached_property
    def persons(self) -> dict[str, list[str]]:
        """What each pronoun can stand for."""
        found: dict[str, list[str]] = {}
        for person, words in zip(_PERSONS, self.pronouns.split(","), strict=True):
            for word in words.split():
                found.setdefault(word, []).append(person)
        return found

    @cached_property
    def optional(self) -> dict[str, str]:
        """From an article or marker that may be left out to which of the two it is."""
        articles, markers = self.articles.split(), self.infinitive.split()
        return dict.fromkeys(articles, ARTICLE) | dict.fromkeys(markers, INFINITIVE)

    @cached_property
    def leads(self) -> frozenset[str]:
        return frozenset([*self.optional, *self.gendered.split(), *self.persons])

    @cached_property
    def words(self) -> frozenset[str]:
        return self.leads | {*self.clause.split(), *self.reflexives.split()}


# Of two languages that a deck's words fit equally well, the earlier is taken.
LANGUAGES = {
    "en": Language(
        articles="the a an",
        infinitive="to",
        pronouns="i, you, he, she, it, we, you, they",
        clause="is are was were am yes please thanks because therefore but",
        fixed="a few, a little, a lot, a bit, to the, to a, to an, to me, to you, to him, to her, to us,"
        " to them, to it, to my, to your, to his, to our, to their, to whom, to which, to this, to that",
    ),
    "es": Language(
        gendered="el la los las un una unos unas",
        pronouns="yo, tú vos, él, ella, usted ud, nosotros nosotras, vosotros vosotras,"
        " ellos ellas ustedes uds",
        drops_pronouns=True,
        clause="sí gracias favor pero porque que es está",
        reflexives="me te se nos os",
        fixed="a veces, a menudo, a pie, a tiempo, a la, a las, a casa",
    ),
    "fr": Language(
        gendered="le la les l' un une des",
        pronouns="je j', tu, il, elle, on, nous, vous, ils elles",
        clause="oui merci plaît mais que est",
        reflexives="me te se",
    ),
    "de": Language(
        gendered="der die das den dem des ein eine einen einem einer",
        pronouns="ich, du, er, sie, es man, wir, ihr, sie",
        clause="nein bitte danke dass weil aber wenn ob ist",
        fixed="an der, an dem, an die, an den, an das",
    ),
    "it": Language(
        gendered="il lo la i gli le l' un uno una un'",
        pronouns="io, tu, lui egli, lei, esso, noi, voi, loro essi",
        drops_pronouns=True,
        clause="sì grazie favore perché che è",
        reflexives="mi ti si ci vi",
    ),
    "pt": Language(
        gendered="o a os as um uma",
        pronouns="eu, tu, ele, ela, você, nós, vós, eles elas vocês",
        drops_pronouns=True,
        clause="sim não obrigado obrigada mas porque que é",
        reflexives="me te se nos",
    ),
    "ca": Language(
        gendered="el la els les l' un una",
        pronouns="jo, tu, ell, ella, vostè, nosaltres, vosaltres, ells elles",
        drops_pronouns=True,
    ),
    "ro": Language(
        gendered="un o", infinitive="a", pronouns="eu, tu, el, ea, , noi, voi, ei ele", drops_pronouns=True
    ),
    "la": Language(pronouns="ego, tu, ille, illa, id, nos, vos, illi illae", drops_pronouns=True),
    "nl": Language(
        articles="een",
        gendered="de het",
        infinitive="te",
        pronouns="ik, jij je u, hij, zij ze, het, wij we, jullie, zij ze",
        clause="omdat maar",
        fixed="te laat, te veel, te vroeg, te koop, te voet",
    ),
    "sv": Language(gendered="en ett", infinitive="att", pronouns="jag, du, han, hon, den det, vi, ni, de"),
    "da": Language(gendered="en et", infinitive="at", pronouns="jeg, du, han, hun, den det, vi, i, de"),
    "no": Language(gendered="en ei et", infinitive="å", pronouns="jeg, du, han, hun, den det, vi, dere, de"),
    "is": Language(infinitive="að", pronouns="ég, þú, hann, hún, það, við, þið, þeir þær þau"),
    "fi": Language(pronouns="minä, sinä, , , hän, me, te, he", drops_pronouns=True),
    "hu": Language(articles="a az egy", pronouns="én, te, , , ő, mi, ti, ők", drops_pronouns=True),
    "pl": Language(
        pronouns="ja, ty, on, ona, ono, my, wy, oni one", drops_pronouns=True, clause="jest że ale proszę"
    ),
    "cs": Language(pronouns="já, ty, on, ona, ono, my, vy, oni ony", drops_pronouns=True, clause="že ale"),
    "tr": Language(articles="bir", pronouns="ben, sen, , , o, biz, siz, onlar", drops_pronouns=True),
    "el": Language(
        gendered="ο η το οι τα ένας μία μια ένα",
        pronouns="εγώ, εσύ, αυτός, αυτή, αυτό, εμείς, εσείς, αυτοί αυτές αυτά",
        drops_pronouns=True,
    ),
    "ru": Language(pronouns="я, ты, он, она, оно, мы, вы, они", clause="что но спасибо пожалуйста"),
    "uk": Language(pronouns="я, ти, він, вона, воно, ми, ви, вони", clause="що але дякую"),
    "he": Language(pronouns="אני, אתה את, הוא, היא, , אנחנו, אתם אתן, הם הן"),
    "ar": Language(pronouns="أنا انا, أنت انت, هو, هي, , نحن, أنتم انتم, هم هن", drops_pronouns=True),
    "fa": Language(pronouns="من, تو, , , او, ما, شما, آنها", drops_pronouns=True),
}
_SAME_AS = {"nb": "no", "nn": "no"}
LEADS = frozenset[str]().union(*(language.leads for language in LANGUAGES.values()))
CLAUSE_WORDS = frozenset(word for language in LANGUAGES.values() for word in language.clause.split())
FIXED = frozenset(phrase.strip() for language in LANGUAGES.values() for phrase in language.fixed.split(","))


def base_code(code: str) -> str:
    """`pt` for `pt-BR`."""
    base = re.split("[-_]", code.lower())[0]
    return _SAME_AS.get(base, base)


def votes(texts: Iterable[str]) -> Counter[str]:
    """For each language, how many of its small words stand before another word in these texts."""
    words = {word for text in texts for word in text.lower().split()[:-1]}
    return Counter({code: len(words & language.words) for code, language in LANGUAGES.items()})


def _has_english(texts: Iterable[str]) -> bool:
    return any(text.lower().startswith(("the ", "to ")) for text in texts)


def likely_languages(code: str, answers: Sequence[str], prompts: Sequence[str]) -> dict[str, int]:
    """Those that the answers may be in, the likeliest first, each with how many votes it is behind."""
    if code:
        return {base_code(code): 0} if base_code(code) in LANGUAGES else {}
    found = votes(answers)
    foreign = sum(not all(c.isascii() or not c.isalpha() for c in answer) for answer in answers)
    asked = votes(prompts)
    asked_in_english = asked["en"] > found["en"] and asked["en"] == max(asked.values())
    looks_foreign = asked_in_english or _has_english(prompts) or foreign > _FOREIGN_SHARE * len(answers)
    if looks_foreign and not _has_english(answers):
        del found["en"]
    return {code: max(found.values()) - count for code, count in found.most_common()}
