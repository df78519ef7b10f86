"""Pairs of phrases that agree or are opposed, from WordNet's words and definitions and their negations."""

import re
from pathlib import Path
from random import Random

import numpy as np
from scipy import sparse

from scoring.derive.relations import familiarity
from scoring.lexicon.graph import by_row
from scoring.lexicon.text import MOST_WORDS, plain
from scoring.lexicon.wordnet import neighbours, wordnet

FRAMES = Path(__file__).with_name("frames.txt")
# All of these were chosen by judgement; the bundled file was made with them.
SHARES = {"same": 0.34, "similar": 0.2, "derived": 0.1, "broader": 0.08, "opposed": 0.28}
DEFINED, FRAMED, DENIED = 0.36, 0.24, 0.08  # the chances of a definition, a frame, and "not" before either
THING_WEIGHT = 0.15  # of a noun that no verb or adjective is kin to: few cards ask for one


def _frames() -> dict[str, list[tuple[str, int]]]:
    frames: dict[str, list[tuple[str, int]]] = {}
    for line in FRAMES.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            part, sign, listed = line.split(" ", 2)
            frames.setdefault(part, []).extend((frame, int(f"{sign}1")) for frame in listed.split("|"))
    return frames


def _sense_pairs() -> dict[str, sparse.coo_array]:
    """Senses by senses for each of SHARES, weighted by how familiar both are."""
    net = wordnet()
    links, common = net.sense_links, familiarity(net.words) ** 2 * [not net.is_name(w) for w in net.words]
    is_thing = (np.array(list(net.parts)) == "n") & ((links["derived"] + links["antonym"]).sum(axis=1) == 0)
    weight = sparse.diags_array(np.sqrt(net.members @ common * np.where(is_thing, THING_WEIGHT, 1)))
    same = sparse.eye_array(len(net.glosses))
    alike = same + sparse.diags_array((1 + links["similar"].sum(axis=1)) ** -0.5) @ links["similar"]
    kin = same + by_row(links["derived"]).T / 2 + by_row(links["hypernym"].T) / 2
    found = {
        "same": same,
        "similar": links["similar"] + by_row(links["similar"]) @ by_row(links["similar"]),
        "derived": links["derived"],
        "broader": links["hypernym"],
        "opposed": (alike @ kin).T @ links["antonym"] @ (alike @ kin),
    }
    return {name: (weight @ pairs @ weight).tocoo() for name, pairs in found.items()}


def paraphrases(count: int) -> list[tuple[str, str, int]]:
    """Two phrases, and 1 if they agree or -1 if they are opposed."""
    net, frames, rng = wordnet(), _frames(), Random(0)
    familiar = familiarity(net.words).tolist()

    def worded(sense: int) -> tuple[str, int]:
        roll, sign = rng.random(), 1
        if roll < DEFINED:
            text = rng.choice(re.sub(r"\(.*?\)", "", net.glosses[sense]).split(";")[:2])
        else:
            members = neighbours(net.members, sense)
            text = net.words[rng.choices(members, [familiar[word] for word in members])[0]]
            if roll > DEFINED + FRAMED:
                return text, sign
            frame, sign = rng.choice(frames[net.parts[sense]])
            text = frame.replace("_", text)
        if rng.random() < DENIED and not text.startswith(("not ", "no ")):
            return f"not {text}", -sign
        return text, sign

    drawn, made = np.random.default_rng(0), []
    for name, pairs in _sense_pairs().items():
        chances = pairs.data.astype(float)
        at = drawn.choice(pairs.nnz, round(count * SHARES[name]), p=chances / chances.sum())
        for ends in zip(pairs.row[at].tolist(), pairs.col[at].tolist(), strict=True):
            (one, sign), (other, other_sign) = map(worded, ends)
            if one != other and max(one.count(" "), other.count(" ")) < MOST_WORDS:
                made.append((plain(one), plain(other), sign * other_sign * (-1 if name == "opposed" else 1)))
    return made
