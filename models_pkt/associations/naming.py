"""A learner's feature weights, in the words of the deck."""

from typing import NamedTuple

import numpy as np

from models_pkt.associations.layout import TEMPLATE_FACET, TEMPLATES, layout_of
from models_pkt.associations.memory import Recalled
from models_pkt.facets import spelled_out_tags
from models_pkt.lexicon import Lexicon, LexiconItem, fold


class Association(NamedTuple):
    """A learned link: on prompts with `cue`, answers with `value` gain `weight` in unscaled log odds."""

    cue: str
    value: str
    weight: float


def describe(deck: Lexicon, features: Recalled, weights: np.ndarray) -> list[Association]:
    layout, spelled_out, found = layout_of(deck), spelled_out_tags(deck), []
    values = layout.facets[layout.answer_of]
    for index in np.argsort(-weights, kind="stable"):
        template = features.template[index]
        cue, facet = TEMPLATES[template]
        cued = deck.items[(layout.cues[:, template] == features.cue[index]).argmax()]
        valued = deck.items[(values[:, TEMPLATE_FACET[template]] == features.value[index]).argmax()]
        names = (
            _name(cue, cued, cued.prompt, spelled_out),
            _name(facet, valued, valued.answers[0], spelled_out),
        )
        found.append(Association(*names, float(weights[index])))
    return found


def _name(part: str, item: LexiconItem, phrase: str, spelled_out: frozenset[str]) -> str:
    last = fold(item.prompt).rpartition(" ")[2]
    grammar = {
        "word": [tag for tag in item.tags if tag in spelled_out],
        "ending": [tag for tag in item.tags if tag not in spelled_out],
        "form": item.tags,
    }
    texts = {name: ";".join(tags) if item.tags else phrase for name, tags in grammar.items()} | {
        "any": "",
        "phrase": phrase,
        "lemma": item.lemma or phrase,
        "verb": last,
        "suffix1": last[-1:],
        "suffix3": last[-3:],
        "length": str(len(last)),
    }
    return f"{part} {texts[part]}".strip()
