"""Train phrases.npz on WordNet's definitions, their antonyms' and their negations.

python -m scoring.derive.phrases        (after scoring.derive.networks; needs torch)
"""

from collections import Counter
from functools import cache

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy, dropout, normalize, softplus
from torch.nn.utils.rnn import pack_padded_sequence
from tqdm import trange

from scoring.derive.paraphrases import paraphrases
from scoring.lexicon.phrases import HALF, PATH, split
from scoring.lexicon.terms import TermIndex
from scoring.lexicon.text import MOST_WORDS
from scoring.lexicon.wordnet import wordnet

# All of these were chosen by judgement; the bundled file was made with them.
PAIRS, STEPS, BATCH = 900_000, 4500, 384
HIDDEN, ROLE = 512, 48
COMMON = 1200  # so many words have a role of their own, beside the one that their vector suggests
TEMPERATURE = 0.07


class PhraseNetwork(nn.Module):
    """What `PhraseReader` runs, over batches. `vectors` and `common` have a row for each word."""

    def __init__(self, vectors: torch.Tensor, common: torch.Tensor) -> None:
        super().__init__()
        self.vectors, self.common = vectors, common
        self.hidden, self.direct = nn.Linear(vectors.shape[1], HIDDEN), nn.Linear(vectors.shape[1], 2 * HALF)
        self.out, self.role = nn.Linear(HIDDEN, 2 * HALF), nn.Linear(HIDDEN, ROLE)
        self.own_role = nn.Embedding(COMMON + 1, ROLE, padding_idx=0)
        self.context = nn.GRU(ROLE, ROLE, bidirectional=True)
        self.gates = nn.Linear(2 * ROLE, 2)
        with torch.no_grad():
            self.own_role.weight *= 0.3
            self.gates.bias[1] = 1  # a word starts out standing as it is

    def forward(self, phrases: torch.Tensor) -> torch.Tensor:
        """From rows of word numbers, padded with -1, to their meanings."""
        lengths = (phrases >= 0).sum(1)
        packed = pack_padded_sequence(phrases, lengths, batch_first=True, enforce_sorted=False)
        owner = packed.sorted_indices[torch.cat([torch.arange(size) for size in packed.batch_sizes])]
        words, places = packed.data.unique(return_inverse=True)
        with torch.autocast("cpu", torch.bfloat16):
            hidden = self.hidden(self.vectors[words]).relu()
            meanings, roles = self.direct(self.vectors[words]) + self.out(hidden), self.role(hidden)
        roles = (roles.float() + self.own_role(self.common[words])).index_select(0, places)
        weights, turns = self.gates(self.context(packed._replace(data=dropout(roles, 0.05)))[0].data).T
        signs = torch.where(lengths[owner] > 1, turns.tanh(), 1)
        topics, leanings = (meanings.float().index_select(0, places) * weights.exp()[:, None]).split(HALF, 1)
        parts = torch.hstack([topics, leanings * signs[:, None]])
        return normalize(torch.zeros(len(phrases), 2 * HALF).index_add(0, owner, parts))


def _loss(one: torch.Tensor, other: torch.Tensor, signs: torch.Tensor) -> torch.Tensor:
    """Each phrase must pick out its partner, the right way round, from all of the batch both ways round."""
    topics = one[:, :HALF] @ other[:, :HALF].T / TEMPERATURE
    leanings = one[:, HALF:] @ other[:, HALF:].T * signs / TEMPERATURE
    picked = cross_entropy(torch.hstack([topics + leanings, topics - leanings]), torch.arange(len(one)))
    return picked + 2 * softplus(-2 * leanings.diagonal()).mean()


def main() -> None:
    torch.manual_seed(0)
    terms, pairs = TermIndex(wordnet()), paraphrases(PAIRS)
    words_of = cache(lambda text: split(text, terms.listed)[:MOST_WORDS])
    texts = [words_of(text) for pair in pairs for text in pair[:2]]
    words = [word for word, _ in Counter(word for text in texts for word in text).most_common()]
    number = {word: row for row, word in enumerate(words)}
    padded = [[number[word] for word in text] + [-1] * (MOST_WORDS - len(text)) for text in texts]
    phrases = torch.from_numpy(np.array(padded).reshape(len(pairs), 2, MOST_WORDS))
    signs = torch.tensor([pair[2] for pair in pairs])
    rows = torch.arange(1, len(words) + 1)
    network = PhraseNetwork(torch.from_numpy(terms.vectors(words)).bfloat16(), rows * (rows <= COMMON))

    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=STEPS, pct_start=0.1)
    for _ in (bar := trange(STEPS, mininterval=10)):
        batch = torch.randint(len(pairs), (BATCH,))
        meanings = network(phrases[batch].flatten(0, 1))
        loss = _loss(meanings[::2], meanings[1::2], signs[batch])
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        schedule.step()
        bar.set_postfix(loss=loss.item(), refresh=False)
    weights = {name: weight.numpy().astype(np.float16) for name, weight in network.state_dict().items()}
    np.savez_compressed(PATH, allow_pickle=False, common=words[:COMMON], **weights)


if __name__ == "__main__":
    main()
