"""Fail unless Melil and its tests install from pinned wheels alone, wherever the README says."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INTEL_MAC = "x86_64-apple-darwin"
PLATFORMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    INTEL_MAC,
)
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
TARGETS = [target for target in product(PLATFORMS, PYTHONS) if target != (INTEL_MAC, "3.15")]


def fault(target: tuple[str, str]) -> str:
    """The tests need all that serving does, so one resolution checks both."""
    platform, python = target
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--extra=test", "--quiet"]
    options = ["--constraints=constraints.txt", "--only-binary=:all:"]
    done = subprocess.run(
        [*command, *options, f"--python-platform={platform}", f"--python-version={python}"],
        cwd=ROOT,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"},
        capture_output=True,
        text=True,
    )
    return f"{platform}, Python {python}: {done.stderr}" if done.returncode else ""


with ThreadPoolExecutor(8) as pool:
    faults = list(filter(None, pool.map(fault, TARGETS)))
print(f"{len(TARGETS) - len(faults)} of {len(TARGETS)} pairs of platform and Python install from wheels.")
sys.exit("\n".join(faults) or None)
