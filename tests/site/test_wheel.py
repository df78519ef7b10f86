"""The wheel, unpacked outside the checkout."""

import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest

from benchmarks.servers import Site

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.slow
def test_the_wheel_serves_and_fits(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    installed = tmp_path / "installed"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed)

    # The checkout leaves the path, so that a file missing from the wheel is missing.
    (installed / "sitecustomize.py").write_text(
        f"import sys; sys.path[:] = filter({str(ROOT)!r}.__ne__, sys.path)"
    )
    with Site("--no-worker", env={"PYTHONPATH": str(installed)}) as site:
        assert site.run("shell", "--no-imports", "-c", "import cards; print(cards.__file__)").startswith(
            str(installed)
        )
        assert httpx.get(f"{site.url}/static/play.js").is_success
        path = site.run("study", "create", "--template", "paper", "--name", "pilot").splitlines()[-1]
        site.run("bots", site.url + path, "--learners", "3", "--as-people")
        site.run("log", "export", "--out", tmp_path / "log.csv")
        site.run("pkt", "fit", tmp_path / "log.csv", "--deck", "verbs", "--out", tmp_path / "model")
        assert "probability" in site.run("pkt", "predict", tmp_path / "model", tmp_path / "log.csv")
