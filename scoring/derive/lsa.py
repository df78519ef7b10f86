"""Latent semantic analysis of WordNet, with each sense's words and definition as a document.

python -m scoring.derive.lsa
"""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from scoring.lexicon.graph import by_row, gloss_terms
from scoring.lexicon.vectors import write_table
from scoring.lexicon.wordnet import DATA, wordnet

DIMENSIONS = 200  # chosen by judgement; the bundled file was made with it
TERMS = 12_000  # rarer words are folded in from their definitions when they are met
MEMBER_WEIGHT = 8  # about the inverse document frequency of an uncommon word


def main() -> None:
    net = wordnet()
    own = gloss_terms(net) + MEMBER_WEIGHT * net.members
    # Definitions are too short to show which words go together, so each takes in its neighbours'.
    near = by_row(net.sense_links["hypernym"] + net.sense_links["similar"] + net.sense_links["derived"])
    terms = np.sort(np.argsort(-own.sign().sum(axis=0), kind="stable")[:TERMS])
    documents = normalize(sparse.csr_matrix((own + near @ own)[:, terms]))
    _, _, axes = randomized_svd(documents, DIMENSIONS, n_iter=4, random_state=0)
    write_table(DATA / "lsa.npz", [net.words[term] for term in terms], axes.T.astype(np.float32))


if __name__ == "__main__":
    main()
