"""Under a cap of 1 GB, a file that unpacks into too much is refused, and the largest real deck is not."""

import gzip
import json
import os
import resource
import subprocess

import pytest

from benchmarks.servers import MELIL
from cards import store
from cards.deck import Deck
from cards.errors import InputError
from cards.importing.limits import MAX_ANSWERS, MAX_ITEMS, MAX_TAGS
from cards.item import Item
from tests.backup.test_round_trip import backup, everything, restore_from
from tutor_site.backup import archive

pytestmark = pytest.mark.django_db(transaction=True)
MILLION = 10**6
EMPTY_LISTS = [b"[", *[b"[]," * MILLION] * 35, b"[]]"]


def with_deck_line(pieces, number=1):
    """A real backup, in which the heading (0) or the first row (1) of the deck versions is another."""
    store.stored_version("verbs")
    lines = gzip.decompress(backup()).splitlines(keepends=True)
    heading = next(n for n, line in enumerate(lines) if line.startswith(b'{"table":"cards_deckversion"'))
    place = heading + number
    parts = [b"".join(lines[:place]), *pieces(lines[place]), b"\n" + b"".join(lines[place + 1 :])]
    packed = {part: gzip.compress(part, 1) for part in set(parts)}
    return b"".join(packed[part] for part in parts)


def as_content(pieces):
    def row(line):
        before, after = json.dumps(
            ["@" if isinstance(cell, str) and '"items"' in cell else cell for cell in json.loads(line)],
            separators=(",", ":"),
        ).split("@")
        return [before.encode(), *pieces, after.encode()]

    return row


def restore_capped(content, folder):
    env = os.environ | {"MELIL_DATA_DIR": str(folder), "DATABASE_URL": "", "REDIS_URL": ""}
    return subprocess.run(
        [*MELIL, "restore", "-"],
        input=content,
        env=env | {"DJANGO_SETTINGS_MODULE": "tutor_site.settings"},
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
    )


BOMBS = {
    "lists for a row": (lambda line: EMPTY_LISTS, 1, "cannot be read"),
    "lists in a cell": (lambda line: [b"[1,", *EMPTY_LISTS, b"]"], 1, "cannot be read"),
    "cells without end": (lambda line: [b"[", *[b"1.5," * MILLION] * 30, b"1]"], 1, "cannot be read"),
    "lists for a heading": (lambda line: EMPTY_LISTS, 0, "a line of over 1 MB"),
    "lists for a deck": (as_content(EMPTY_LISTS), 1, "over 3,000,000 parts"),
    "a line of 700 MB": (as_content([b"a" * MILLION] * 700), 1, "a line of over"),
    "a line of 450 MB": (as_content([b"a" * MILLION] * 450), 1, "needs more memory"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_in_one_sentence(name, tmp_path):
    pieces, number, message = BOMBS[name]
    refused = restore_capped(with_deck_line(pieces, number), tmp_path)
    assert refused.returncode == 1 and message in refused.stderr.decode()
    assert refused.stderr.count(b"\n") == 1


def test_a_container_gets_a_refusal_before_it_runs_out(tmp_path, monkeypatch):
    content, before = with_deck_line(as_content([b"a" * MILLION] * 3)), everything()
    (tmp_path / "memory.max").write_text(f"{16 * 2**20}\n")
    monkeypatch.setattr(archive, "_CONTAINER_MEMORY", tmp_path / "memory.max")
    with pytest.raises(InputError, match="a line of over 2 MB"):
        restore_from(content)
    assert everything() == before


@pytest.mark.slow
def test_the_deck_with_the_most_parts_restores(tmp_path):
    tags = tuple(f'é[{{,"{number}' for number in range(MAX_TAGS))
    answers = tuple(f"{number}" for number in range(MAX_ANSWERS))
    store.save_deck(Deck(tuple(Item(f"p{n}", answers, tags=tags) for n in range(MAX_ITEMS))), "largest")
    done = restore_capped(backup(), tmp_path)
    assert done.returncode == 0, done.stderr
