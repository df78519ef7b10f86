from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandParser

from cards import bundled, cipher, store
from cards.content import SETTINGS
from cards.deck import PRODUCTION, RECOGNITION, Deck
from cards.editing import Difference, difference
from cards.endings import with_endings
from cards.errors import InputError
from cards.exporting import deck_csv
from cards.importing import Choices, Imported, Report, import_file
from cards.importing.extras import chosen_columns
from cards.item import Item
from cards.media_store.bundling import write_csv, write_zip
from cards.media_store.storing import names_of
from cards.models import StoredDeck
from cards.packaging import write_package
from cards.protocol import NATURAL, STRICT
from cards.tables import is_file, open_file, read_lines
from cards.text import join_cell
from cards.trying import verdict
from cards.updating import updated

_LISTED = 10  # of each kind of change; chosen by judgement
_CHOICES = {
    "prompt": ("COL", "a heading or a number from 1; several as 1,4"),
    "answer": ("COL", "the same; several, such as 3-8, make an item each"),
    "separator": ("S", "between cells: any text, or tab, comma, semicolon, pipe, colon, space"),
    "row-separator": ("S", "between rows, where it is not a new line"),
    "encoding": ("E", "default: UTF-8, or UTF-16 with a byte-order mark"),
    "sheet": ("SHEET", "a workbook's sheet, by name or number"),
    "alternatives": ("CHARS", "characters that divide an answer into accepted ones, such as '|;'"),
}
_SHOWING = {"with_prompt": "with the prompt", "after_answer": "after the answer"}


class Command(BaseCommand):
    help = "Preview, import, list, grade, export or encipher decks"
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        show = actions.add_parser("show", help="print a file as it would be imported, as deck CSV")
        keep = actions.add_parser("import", help="store a file as a deck, or as its next version")
        actions.add_parser("list", help="print the stored decks")
        export = actions.add_parser("export", help="print a stored deck as deck CSV")
        encipher = actions.add_parser("encipher", help="print a deck with one side enciphered")
        grade = actions.add_parser("grade", help="say whether practice would take a typed answer")
        for action in show, keep, encipher, grade:
            _add_reading_flags(action)
        grade.add_argument("asked", metavar="PROMPT")
        grade.add_argument("typed", metavar="TYPED", help="after --, if it begins with a hyphen")
        grade.add_argument("--production", action="store_true", help="turn the deck around")
        grade.add_argument("--strict", action="store_true", help="as a study with strict grading would")
        self.add_import_flags(keep)
        export.add_argument("name", metavar="NAME")
        export.add_argument("--version", dest="number", type=int, metavar="N", help="default: the latest")
        export.add_argument("--out", type=Path, metavar="FILE", help=".csv, or with media .zip or .apkg")
        source = encipher.add_mutually_exclusive_group(required=True)
        source.add_argument("--seed", help="any number or word")
        source.add_argument("--key", help="pairs such as 'a=i, c=k', or a file that --key-out wrote")
        encipher.add_argument("--side", choices=cipher.SIDES, default="", help="default: the foreign one")
        encipher.add_argument("--key-out", type=Path, metavar="FILE", help="write the key here")

    def add_import_flags(self, keep: ArgumentParser) -> None:
        keep.add_argument("--name", help="default: the file's name")
        keep.add_argument("--title")
        keep.add_argument("--dry-run", action="store_true", help="say what would change, and store nothing")
        keep.add_argument("--owner", metavar="USER", help="default: all experimenters")
        keep.add_argument("--public", action="store_true", help="let every visitor see and practise it")

    def before_storing(self, report: Report, options: dict[str, Any]) -> None:
        """For `practice`, which extends this command."""

    def after_storing(
        self, stored: StoredDeck, owner: User | None, report: Report, options: dict[str, Any]
    ) -> None:
        """Likewise."""

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        getattr(self, f"_{action}")(options)

    def _show(self, options: dict[str, Any]) -> None:
        self.stdout.write(deck_csv(self._read(options), brief=True))

    def _grade(self, options: dict[str, Any]) -> None:
        deck = self._read(options).facing(PRODUCTION if options["production"] else RECOGNITION)
        grading = STRICT if options["strict"] else NATURAL
        self.stdout.write(verdict(deck, options["asked"], options["typed"], grading))

    def _import(self, options: dict[str, Any]) -> None:
        stem = Path(options["file"]).stem
        owner = _user(options["owner"]) if options["owner"] else None
        name = options["name"] or store.name_like(stem)
        earlier = StoredDeck.objects.filter(name=name).first() if store.is_name(name) else None
        taken = earlier and (earlier.owner != owner or not (owner or earlier.for_staff))
        if name in bundled.NAMES or (taken and not options["name"]):
            if options["name"]:
                raise InputError(f"{name} is a bundled deck, which cannot be changed. Choose another name.")
            name, earlier = store.free_name(stem), None
        deck, report = self._read_file(options, names_of(earlier) if earlier else set())
        if earlier:
            deck = updated(earlier.latest, deck, report, earlier.former_items(), replacing=True)
            self.stderr.write("\n".join(_in_lines(difference(earlier.latest, deck))), str)
        else:
            deck = replace(deck, title=deck.title or stem)
        deck = self._with_flags(deck, options)
        self.before_storing(report, options)
        if options["dry_run"]:
            self.stderr.write(f"Nothing was stored. It would {'update' if earlier else 'make'} {name}.", str)
            return
        if earlier:
            version = store.revise(earlier, deck, report.files)
        else:
            version = store.save_deck(deck, name, owner=owner, files=report.files)
        if options["public"]:
            StoredDeck.objects.filter(name=name).update(public=True)
        self.after_storing(version.deck, owner, report, options)
        self.stderr.write(f"Stored as version {version.number} of:", str)
        self.stdout.write(name)

    def _list(self, options: dict[str, Any]) -> None:
        store.store_bundled()
        decks = StoredDeck.objects.filter(is_hidden=False).order_by("name")
        rows = decks.values_list("name", "current__number", "current__size", "title")
        width = max(len(row[0]) for row in rows)
        for name, number, size, title in [("name", "version", "items", "title"), *rows]:
            self.stdout.write(f"{name:<{width}}  {number:>7}  {size:>6}  {title}")

    def _export(self, options: dict[str, Any]) -> None:
        name, number = options["name"], options["number"]
        if number is None:
            deck = store.find_deck(name)
        elif version := store.stored_version(name).deck.versions.filter(number=number).first():
            deck = store.load(version.pk)
        else:
            raise InputError(f"{name} has no version {number}.")
        if options["out"]:
            _write(deck, Path(name).stem, options["out"])
        else:
            self.stdout.write(deck_csv(deck))

    def _encipher(self, options: dict[str, Any]) -> None:
        deck = self._read(options)
        side = options["side"] or cipher.foreign_side(deck)
        key = cipher.make_key(deck, options["seed"], side) if options["key"] is None else _key(options["key"])
        hidden = cipher.encipher(deck, key, side)
        self.stderr.write(f"Enciphered the {side}s. --side chooses the other.", str)
        if path := options["key_out"]:
            try:
                path.write_text(cipher.key_csv(key), encoding="utf-8")
            except OSError as error:
                raise InputError(f"{path}: {error.strerror}.") from error
        self.stdout.write(deck_csv(hidden, brief=True))

    def _read(self, options: dict[str, Any]) -> Deck:
        return self._with_flags(self._read_file(options, set()).deck, options)

    def _read_file(self, options: dict[str, Any], known_files: set[str]) -> Imported:
        if not is_file(options["file"]):
            return Imported(store.find_deck(options["file"]), Report(options["file"]))
        choices = Choices(**{choice.name: options[choice.name] for choice in fields(Choices)})
        deck, report = import_file(options["file"], choices, known_files)
        count = f"{len(deck.items):,} item{'s' * (len(deck.items) != 1)}"
        self.stderr.write("\n".join([". ".join([count, *report.read_as]) + ".", *report.warnings]), str)
        return Imported(deck, report)

    def _with_flags(self, deck: Deck, options: dict[str, Any]) -> Deck:
        chosen = {key: options[key] for key in SETTINGS if options.get(key) is not None}
        moved = {key: chosen_columns(deck, chosen[key]) for key in _SHOWING if key in chosen}
        taken = {name for names in moved.values() for name in names}
        staying = {key: tuple(name for name in getattr(deck, key) if name not in taken) for key in _SHOWING}
        deck = replace(deck, **chosen | staying | moved)
        if options["find_endings"]:
            if not (found := with_endings(deck)):
                self.stderr.write("No endings were found: it has lemmas already, or lists no forms of words.")
            deck = found or deck
        facts = [
            f"Shown {when}: {', '.join(names)}."
            for key, when in _SHOWING.items()
            if (names := getattr(deck, key))
        ]
        if any(codes := (deck.prompt_language, deck.answer_language)):
            facts.insert(0, f"Languages: {' to '.join(code or 'unknown' for code in codes)}.")
        if facts and is_file(options["file"]):
            self.stderr.write(" ".join(facts), str)
        return deck


def _write(deck: Deck, name: str, path: Path) -> None:
    writers: dict[str, Callable[[Deck, IO[bytes]], None]] = {
        ".csv": write_csv,
        ".zip": write_zip,
        ".apkg": partial(write_package, name=name),
    }
    if not (writer := writers.get(path.suffix.lower())):
        raise InputError(f"{path}: end the file's name with {' or '.join(writers)}.")
    try:
        with path.open("wb") as out:
            writer(deck, out)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def _add_reading_flags(action: ArgumentParser) -> None:
    action.add_argument("file", metavar="FILE", help="a file, or a deck's name")
    for name, (metavar, explanation) in _CHOICES.items():
        action.add_argument(f"--{name}", default="", metavar=metavar, help=explanation)
    action.add_argument("--header", choices=["yes", "no"], default="", help="default: guessed")
    action.add_argument("--html", choices=["yes", "no"], default="", help="whether tags are markup")
    joining = "make a line with no separator part of the card above"
    action.add_argument("--join-lines", action="store_const", const="yes", default="", help=joining)
    action.add_argument("--find-endings", action="store_true", help="in a plain list of forms of words")
    action.add_argument("--forgive-accents", action="store_true", default=None)
    for side in "prompt", "answer":
        action.add_argument(f"--{side}-language", metavar="CODE", help="such as es or pt-BR")
    for key, when in _SHOWING.items():
        action.add_argument(
            f"--{key.replace('_', '-')}", metavar="COLS", help=f"columns shown {when}, or none"
        )


def _in_lines(changes: Difference) -> Iterator[str]:
    yield f"Against the stored deck: {changes}."
    for before, after in changes.changed[:_LISTED]:
        yield f"  changed: {_sides(before)}  ->  {_sides(after)}"
    yield from (f"  new: {_sides(item)}" for item in changes.new[:_LISTED])
    yield from (f"  dropped: {_sides(item)}" for item in changes.dropped[:_LISTED])
    if more := sum(len(items[_LISTED:]) for items in changes):
        yield f"  and {more:,} more"


def _sides(item: Item) -> str:
    return f"{item.prompt[:40]} = {join_cell(item.answers)[:40]}"


def _user(username: str) -> User:
    if user := User.objects.filter(username=username).first():
        return user
    raise InputError(f"There is no user named {username}.")


def _key(pairs_or_path: str) -> cipher.Key:
    if not is_file(pairs_or_path):
        return cipher.parse_key(pairs_or_path)
    with open_file(pairs_or_path) as stream:
        return cipher.parse_key("".join(read_lines(stream, pairs_or_path)))
