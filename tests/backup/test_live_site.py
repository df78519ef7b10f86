"""The two commands beside a real `melil serve`."""

import httpx
import pytest

from benchmarks.servers import Site

pytestmark = pytest.mark.slow


def test_a_pilot_moves_from_a_laptop_to_a_running_server(site, postgres, tmp_path):
    decks = {"pilot": "gato,cat\nperro,dog\n", "trial": "rouge,red\nvert,green\n"}
    for name, rows in decks.items():
        (tmp_path / f"{name}.csv").write_text(f"prompt,answer\n{rows}")

    def start_session(on, deck):
        on.run("deck", "import", tmp_path / f"{deck}.csv", "--public")
        return httpx.post(f"{on.url}/api/v1/sessions/", json={"deck": deck}).json()

    with Site("--processes", "1", "--no-worker", env={"DATABASE_URL": postgres.new_database()}) as server:
        # The server now keeps another deck in memory, under the id that the pilot's has.
        start_session(server, "trial")
        state = start_session(site, "pilot")
        site.run("backup", tmp_path / "pilot.backup")
        assert "Restored" in server.run("restore", tmp_path / "pilot.backup", "--replace")

        answers = f"{server.url}/api/v1/sessions/{state['token']}/answers/"
        next_card = httpx.post(answers, json={"step": 1, "response": ""}).json()["card"]
        assert next_card["number"] == 2 and next_card["prompt"] in decks["pilot"]


def test_a_withdrawal_leaves_nothing_in_a_running_sites_files(site):
    def files_with(text):
        return [file.name for file in site.folder.rglob("*") if file.is_file() and text in file.read_bytes()]

    link = site.run("study", "create", "--template", "paper", "--name", "pilot").splitlines()[-1]
    homes = [httpx.get(f"{site.url}{link}?id={name}").headers["location"] for name in ("by-link", "by-mail")]
    assert files_with(b"by-link") and files_with(b"by-mail")
    httpx.post(f"{site.url}{homes[0]}withdraw/")
    assert not files_with(b"by-link")
    site.run("study", "erase", "pilot", "by-mail")
    assert not files_with(b"by-mail")
