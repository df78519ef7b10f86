"""Turn WordNet 3.0's database files into wordnet.json.zst.

python -m scoring.derive.wordnet /usr/share/wordnet
"""

import json
import re
import sys
from pathlib import Path

import zstandard

from scoring.lexicon.wordnet import FORMAT, PATH

PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
# WordNet's pointer symbols (wninput(5WN)). The inverse of each is implied and left out.
BETWEEN_SENSES = {
    "@": "hypernym",
    "@i": "hypernym",
    "&": "similar",
    "$": "similar",
    "^": "similar",
    "!": "antonym",
    "+": "derived",
    "\\": "derived",
    "<": "derived",
    **dict.fromkeys(["#m", "#s", "#p", "=", "*", ">"], "associated"),
}
BETWEEN_WORDS = {"antonym": "antonym", "derived": "derived"}


def _rows(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="latin-1").splitlines() if not line.startswith(" ")]


def _lemma(entry: str) -> str:
    return re.sub(r"\(\w+\)$", "", entry).replace("_", " ").lower()


def derive(folder: Path) -> dict:
    entries = [(part, line) for part, name in PARTS.items() for line in _rows(folder / f"data.{name}")]
    number = {(part, line[:8]): index for index, (part, line) in enumerate(entries)}
    members, glosses, pointers = [], [], []
    lower_case: set[str] = set()
    for _, line in entries:
        head, _, gloss = line.partition("|")
        fields = head.split()
        end = 4 + 2 * int(fields[3], 16)
        members.append([_lemma(entry) for entry in fields[4:end:2]])
        lower_case.update(_lemma(entry) for entry in fields[4:end:2] if entry.islower())
        glosses.append(gloss.split('"')[0].strip(" ;:"))
        pointers.append([fields[at : at + 4] for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4)])

    senses: dict[str, list[int]] = {}
    for part, name in PARTS.items():
        for fields in map(str.split, _rows(folder / f"index.{name}")):
            offsets = fields[-int(fields[2]) :]
            senses.setdefault(_lemma(fields[0]), []).extend(number[part, offset] for offset in offsets)
    words = sorted(senses)
    word_number = {word: index for index, word in enumerate(words)}

    sense_links: dict[str, set[tuple[int, int]]] = {name: set() for name in BETWEEN_SENSES.values()}
    word_links: dict[str, set[tuple[int, int]]] = {name: set() for name in BETWEEN_WORDS}
    for source, outgoing in enumerate(pointers):
        for symbol, offset, part, ends in outgoing:
            if symbol not in BETWEEN_SENSES:
                continue
            name, target = BETWEEN_SENSES[symbol], number[part.replace("s", "a"), offset]
            directed = name == "hypernym"
            sense_links[name].add((source, target) if directed or source < target else (target, source))
            if name in word_links and ends != "0000":
                one = word_number[members[source][int(ends[:2], 16) - 1]]
                other = word_number[members[target][int(ends[2:], 16) - 1]]
                word_links[name].add((min(one, other), max(one, other)))

    irregular: dict[str, list[str]] = {}
    for name in PARTS.values():
        for form, *bases in map(str.split, _rows(folder / f"{name}.exc")):
            irregular.setdefault(_lemma(form), []).extend(map(_lemma, bases))
    return {
        "format": FORMAT,
        "words": words,
        "names": "".join("01"[word not in lower_case] for word in words),
        "sense_counts": [len(senses[word]) for word in words],
        "senses": [sense for word in words for sense in senses[word]],
        "parts": "".join(part for part, _ in entries),
        "glosses": glosses,
        "sense_links": {name: list(zip(*sorted(links), strict=True)) for name, links in sense_links.items()},
        "word_links": {name: list(zip(*sorted(links), strict=True)) for name, links in word_links.items()},
        "irregular": irregular,
    }


def main(folder: Path) -> None:
    PATH.write_bytes(zstandard.compress(json.dumps(derive(folder), separators=(",", ":")).encode(), level=19))
    licence = (folder / "data.adv").read_text(encoding="latin-1").splitlines()[:29]
    notice = "".join(re.sub(r"^\s*\d+ ?", "", line).rstrip() + "\n" for line in licence)
    PATH.with_name("WORDNET-LICENSE").write_text(notice, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
