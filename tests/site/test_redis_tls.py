"""`rediss://` against a real Redis that speaks TLS, with certificates made here."""

import shutil
import subprocess

import pytest

from benchmarks.servers import NotInstalled, Redis, Site, wait_until

pytestmark = pytest.mark.slow

TRY = "from jobs import celery, health; print(celery.nudge(0, 'short'), health.redis_fault())"


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    """A Redis whose certificate names 127.0.0.1 only, and the option that trusts it."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    folder = tmp_path_factory.mktemp("tls")
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -keyout key -out certificate"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request.split(), *names], cwd=folder, check=True, capture_output=True)
    (folder / "both").write_text((folder / "certificate").read_text() + (folder / "key").read_text())
    try:
        redis = Redis(folder / "both")
    except NotInstalled as missing:
        pytest.skip(str(missing))
    with redis:
        yield redis.url, f"?ssl_ca_certs={folder / 'certificate'}"


def attempt(url, tmp_path):
    site = Site(env={"REDIS_URL": url, "MELIL_DATA_DIR": str(tmp_path)})
    try:
        return site.run("shell", "--no-imports", "-c", TRY)
    finally:
        shutil.rmtree(site.folder)


def test_an_unknown_certificate_is_refused(secure, tmp_path):
    url, _ = secure
    assert attempt(url, tmp_path).startswith("False Redis's certificate was refused: self")


def test_another_hosts_certificate_is_refused(secure, tmp_path):
    url, trust = secure
    refusal = attempt(url.replace("127.0.0.1", "localhost") + trust, tmp_path)
    assert refusal.startswith("False Redis's certificate was refused: Hostname mismatch")


def test_jobs_run_over_a_trusted_connection(secure):
    env = {"REDIS_URL": "".join(secure), "DJANGO_SETTINGS_MODULE": "tests.site.chores.settings"}
    with Site("--no-worker", env=env) as site, site.worker("--queue", "short"):
        assert site.health()["redis"] == "up"
        site.run("shell", "-c", "from jobs.queue import enqueue; enqueue('chores.short', {'name': 'one'})")
        wait_until(lambda: site.call("job_counts") == {"done": 1}, "the job")
