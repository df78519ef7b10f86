"""`melil serve` as a real process, and the settings that it starts from."""

import re
import signal
import subprocess

import httpx
import pytest

from benchmarks.servers import MELIL, Site, is_running, wait_until

pytestmark = pytest.mark.slow


def workers_are_up(site):
    return all(queue["workers"] for queue in httpx.get(f"{site.url}/healthz").json()["queues"].values())


def test_a_newcomers_first_start(site, browser):
    link = re.search(r"first admin at (\S+)", site.output)[1]
    page = browser.new_page()
    page.goto(link)
    page.get_by_label("Username").fill("admin")
    for label in ("Password", "Password confirmation"):
        page.get_by_label(label, exact=True).fill("a long pass phrase")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Status").click()
    assert "SQLite" in page.locator(".stats").inner_text()
    assert httpx.get(link).status_code == 404

    with pytest.raises(RuntimeError, match=r"^melil: Cannot listen on .* already in use"):
        site.run("serve", "--port", str(site.port))

    wait_until(lambda: workers_are_up(site), "the workers")
    family = site.family()
    for process in family:  # as a terminal does on Ctrl-C
        process.send_signal(signal.SIGINT)
    wait_until(lambda: not any(map(is_running, family)), "every process to end")
    assert "Traceback" not in site.output


def test_dead_children_are_replaced_and_none_outlives_its_parent(site):
    wait_until(lambda: workers_are_up(site), "the workers")
    children = [child for child in site.family()[1:] if "spawn_main" in " ".join(child.cmdline())]
    assert len(children) == 3
    before = len(site.family())
    for child in children:
        child.kill()
    wait_until(lambda: len(set(site.family()) - set(children)) == before and site.is_ready(), "new children")
    family = site.family()
    site.process.kill()
    wait_until(lambda: not any(map(is_running, family)), "the orphans to end")


def melil(tmp_path, *arguments, **env):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE", "DJANGO_ALLOW_ASYNC_UNSAFE"):
            patch.delenv(name, raising=False)
        for name, value in {"MELIL_DATA_DIR": str(tmp_path), **env}.items():
            patch.setenv(name, value)
        return subprocess.run([*MELIL, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://x"),
        ("REDIS_URL", "localhost"),
        ("REDIS_URL", "rediss://localhost/0?ssl_cert_reqs=none"),
        ("REDIS_URL", "rediss://localhost/0?ssl_check_hostname=false"),
        ("MELIL_PUBLIC_URL", "example.org"),
        ("MELIL_DEBUG", "perhaps"),
    ],
)
def test_a_bad_setting_stops_the_start_with_its_name(tmp_path, name, value):
    done = melil(tmp_path, "serve", **{name: value})
    assert done.returncode == 1
    assert re.fullmatch(f"melil: {name} must .*\n", done.stderr)


def test_the_deployment_checks_are_clean_behind_a_tls_proxy(tmp_path):
    done = melil(
        tmp_path, "check", "--deploy", "--fail-level=WARNING", MELIL_PUBLIC_URL="https://melil.example.org"
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_the_migrations_match_the_models(tmp_path):
    assert melil(tmp_path, "makemigrations", "--check", "--dry-run").stdout == "No changes detected\n"


def test_a_public_site_insists_on_tls_and_turns_guests_away():
    with Site("--no-worker", env={"MELIL_PUBLIC_URL": "https://melil.example.org"}) as site:
        proxied = {"Host": "melil.example.org", "X-Forwarded-Proto": "https"}
        assert httpx.get(site.url, headers={"Host": "melil.example.org"}).status_code == 301
        assert "script" not in (
            policy := httpx.get(site.url, headers=proxied).headers["Content-Security-Policy"]
        )
        assert policy.startswith("default-src 'self';")
        guest = httpx.post(f"{site.url}/api/v1/sessions/", json={"deck": "verbs"}, headers=proxied)
        assert guest.status_code in (401, 403)
