"""What a deck's tags mean, in a learner's words. Tags are UniMorph's, or words such as a table's headings."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from cards.importing import grammar as headings

WORD_CLASS, OTHER = "word class", "other"

# In the order in which a form is described. "_" stands for a space.
_TABLE = {
    "tense": "PRS=present PST=past FUT=future IPFV=imperfect PFV=perfective PRF=perfect PROG=progressive"
    " HAB=habitual COND=conditional NFIN=infinitive V.PTCP=participle V.CVB=gerund V.MSDR=verbal_noun",
    "mood": "IND=indicative SBJV=subjunctive IMP=imperative OPT=optative POT=potential",
    "voice": "ACT=active PASS=passive MID=middle",
    "polarity": "POS=affirmative NEG=negative",
    "person": "1=first_person 2=second_person 3=third_person INCL=inclusive EXCL=exclusive",
    "case": "NOM=nominative ACC=accusative GEN=genitive DAT=dative ABL=ablative VOC=vocative ESS=locative"
    " LOC=locative INS=instrumental PRT=partitive ERG=ergative ABS=absolutive COM=comitative ALL=allative"
    " TRANS=translative PRIV=abessive IN+ESS=inessive IN+ABL=elative IN+ALL=illative AT+ESS=adessive"
    " AT+ABL=ablative AT+ALL=allative",
    "number": "SG=singular PL=plural DU=dual",
    "gender": "MASC=masculine FEM=feminine NEUT=neuter",
    "politeness": "FORM=formal INFM=informal",
    "definiteness": "DEF=definite INDF=indefinite NDEF=indefinite",
    "degree": "CMPR=comparative SPRL=superlative",
    "possessor": "PSSD=possessed PSS1S=“my” PSS2S=“your”_(singular) PSS3S=“his”_or_“her” PSS1P=“our”"
    " PSS2P=“your”_(plural) PSS3P=“their”",
    WORD_CLASS: "V=verb N=noun ADJ=adjective PRO=pronoun",
}
_PAIRS = {
    frozenset({"past", "imperfect"}): "imperfect",
    frozenset({"past", "perfective"}): "simple past",
    frozenset({"past", "perfect"}): "pluperfect",
}


class Feature(NamedTuple):
    """What a tag says about a form.

    Attributes:
        dimension: Such as "tense".
        name: Such as "future".
    """

    dimension: str
    name: str


_FEATURES = {
    tag: Feature(dimension, name.replace("_", " "))
    for dimension, entries in _TABLE.items()
    for tag, name in (entry.split("=") for entry in entries.split())
}


@lru_cache(maxsize=4096)
def _features(tag: str) -> tuple[Feature, ...]:
    parts = [tag.upper()] if tag.upper() in _FEATURES else headings.tags(tag)
    if parts and all(part in _FEATURES for part in parts):
        return tuple(_FEATURES[part] for part in parts)
    return (Feature(OTHER, tag),)


def describe(tag: str) -> str:
    """An unknown tag stays as it is."""
    return " ".join(feature.name for feature in _features(tag))


def analyse(tags: Iterable[str]) -> dict[str, str]:
    """From each dimension that the tags fill, such as "tense", to its value, such as "simple past"."""
    names: dict[str, list[str]] = {dimension: [] for dimension in (*_TABLE, OTHER)}
    for dimension, name in dict.fromkeys(feature for tag in tags for feature in _features(tag)):
        names[dimension].append(name)
    if names["possessor"][1:] and "possessed" in names["possessor"]:  # "my" says so already
        names["possessor"].remove("possessed")
    return {key: _PAIRS.get(frozenset(found), " ".join(found)) for key, found in names.items() if found}
