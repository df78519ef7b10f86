"""The manual's examples run as they are written, and its links and flags exist."""

import lzma
import re
from argparse import ArgumentParser
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class

from cards import policies
from cards.protocol import Protocol
from students.models import Event
from students.sessions.start import start_session
from tests.backup.keep_release import RELEASES
from tests.backup.using import melil
from tests.playing import play_to_the_end
from tests.studies.helpers import make_study, take_part
from tutor_site.accounts.tokens import create_token

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md")))
EXAMPLES = {
    f"{page.stem}-{number}": code
    for page in PAGES
    for number, code in enumerate(
        re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S), 1
    )
    if "pyBKT" not in code  # it needs an environment of its own, which `bench pybkt_export` makes
}


def run(code, **given):
    exec(code, given)
    return given


def example_with(words):
    return next(code for code in EXAMPLES.values() if words in code)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, code in EXAMPLES.items() if "httpx" not in code])
def test_an_example_runs_beside_a_log(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MELIL_EMBEDDINGS", "off")
    for file in ("log.csv", "pilot.csv"):
        Path(file).write_bytes(lzma.decompress((RELEASES / "205bd90/paper.csv.xz").read_bytes()))
    run(EXAMPLES[name])


def test_the_paging_example_reads_the_whole_log(live_server, staff):
    take_part(make_study("pilot", staff))
    rows = run(example_with("httpx"), site=live_server.url, token=create_token(staff, "manual"))["rows"]
    assert len(rows) == Event.objects.count() > 0


def test_the_example_policy_chooses_every_card(verbs):
    policies.register("typing-only", run(example_with("def typing_only"))["typing_only"])
    play_to_the_end(start_session(verbs, Protocol(policy="typing-only", cards=4, quiz=False)))
    assert melil("log", "export").count(",typing-only,") == Event.objects.filter(kind="TP").count() == 4


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", without_code_blocks(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def without_code_blocks(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", without_code_blocks(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def flags_of(parser):
    for action in parser._actions:
        yield from action.option_strings
        for inner in action.choices.values() if isinstance(action.choices, dict) else ():
            yield from flags_of(inner) if isinstance(inner, ArgumentParser) else ()


@pytest.mark.slow
def test_every_command_that_is_shown_has_its_flags():
    shown = {
        (name, flag)
        for page in PAGES
        for name, rest in re.findall(r"(?:^|`)melil (\w+)([^`\n#]*)", page.read_text("utf-8"), re.M)
        for flag in re.findall(r"--[a-z-]+", rest)
    }
    commands = {name: load_command_class(get_commands()[name], name) for name, _ in shown}
    flags = {name: set(flags_of(command.create_parser("melil", name))) for name, command in commands.items()}
    assert ("study", "--template") in shown
    assert [(name, flag) for name, flag in shown if flag not in flags[name]] == []
