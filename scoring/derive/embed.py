"""Embed the English vocabulary with models that are too large to run while a learner waits.

python -m scoring.derive.embed WORK_FOLDER        (needs torch, transformers, spacy and en_core_web_lg)
"""

import sys
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
import spacy
import torch
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from scoring.lexicon.spelling import frequency_ranks
from scoring.lexicon.wordnet import wordnet

PARTICLES = {"up", "down", "out", "off", "in", "on", "away", "back", "over", "apart", "together"}
COMMON = 25_000  # chosen by judgement; the bundled file was made with it
BATCH = 128  # chosen by judgement


def vocabulary() -> list[str]:
    """Rare nouns are left out: the models do not know them, and their definitions serve better."""
    net, ranks = wordnet(), frequency_ranks()

    def wanted(word: str) -> bool:
        if word in ranks and (ranks[word] < COMMON / 2 or not net.is_name(word)):
            return True
        parts = set() if net.is_name(word) else net.parts_of_speech(word)
        return (
            bool(parts & {"a", "v"})
            if word.isalpha()
            else "v" in parts and word.partition(" ")[2] in PARTICLES
        )

    unlisted = [word for word, rank in ranks.items() if rank < COMMON and not net.lemmas(word)]
    return sorted([*filter(wanted, net.words), *unlisted])


@torch.inference_mode()
def _from_transformer(name: str, words: list[str]) -> np.ndarray:
    tokens = AutoTokenizer.from_pretrained(name)(words).input_ids
    model = AutoModel.from_pretrained(name).float().eval()
    vectors = np.zeros((len(words), model.config.hidden_size), np.float32)
    by_length = sorted(range(len(words)), key=lambda row: len(tokens[row]))
    with tqdm(total=len(words), mininterval=10) as bar:
        for _, group in groupby(by_length, key=lambda row: len(tokens[row])):  # equal lengths need no padding
            rows = list(group)
            for batch in (rows[at : at + BATCH] for at in range(0, len(rows), BATCH)):
                states = model(torch.tensor([tokens[row] for row in batch])).last_hidden_state
                vectors[batch] = states.mean(1).numpy()
                bar.update(len(batch))
    return vectors


def _from_spacy(words: list[str]) -> np.ndarray:
    """Zeros for a word that it lacks."""
    known = spacy.load("en_core_web_lg", enable=[]).vocab
    return np.array([known.get_vector(word) for word in words])


SOURCES: dict[str, Callable[[list[str]], np.ndarray]] = {
    "spacy": _from_spacy,
    "paraphrase": partial(_from_transformer, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
}


def main(folder: Path) -> None:
    words = vocabulary()
    for name, embed in SOURCES.items():
        if not (path := folder / f"embedded-{name}.npz").exists():
            np.savez(path, words=words, vectors=embed(words))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
