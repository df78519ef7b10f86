#!/usr/bin/env python3
"""Run Melil from a clone, with nothing installed but Python.

python3 dev.py serve         the site (any other `melil` command works too)
python3 dev.py test [ARGS]   the quick tests, or with --all every one; other ARGS go to pytest
python3 dev.py lint          ruff, mypy, the import rules, djLint and the layout of CSS
python3 dev.py bench NAME    a benchmark from benchmarks/
"""

from __future__ import annotations  # so that an old Python gets as far as being told

import hashlib
import os
import pkgutil
import subprocess
import sys
import venv
from pathlib import Path

from tutor_site.pythons import refuse_unfit_python

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")
PINS = ROOT / "constraints.txt"
STAMP = VENV / "installed"
LONGEST_LINE = 110  # as ruff is set for Python
CSS_LAYOUT = ["--indent-size=2", "--space-around-combinator", "--end-with-newline"]


def install(for_development: bool) -> None:
    """Serving needs far fewer packages than testing, so the first start does not wait for those."""
    pins = hashlib.sha256(
        bytes(ROOT) + PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    ).hexdigest()
    wanted = f"{pins} test" if for_development else pins
    if STAMP.exists() and STAMP.read_text().startswith(wanted):
        return
    print("Installing into .venv. This happens once, and takes a minute or two.", file=sys.stderr)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    target = ".[test]" if for_development else "."
    command = [
        PYTHON,
        "-m",
        "pip",
        "install",
        "-q",
        "--disable-pip-version-check",
        "-c",
        PINS.name,
        "-e",
        target,
    ]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above. Run the same command to try again.")
    STAMP.write_text(wanted)


def check_line_lengths() -> int:
    """Of templates and CSS. A djLint rule would pass over comments and whatever is inside a template tag."""
    patterns = ("templates/**/*.html", "templates/**/*.jinja", "static/**/*.css")
    faults = [
        f"{path.relative_to(ROOT)}:{number}: longer than {LONGEST_LINE} characters"
        for path in sorted(path for pattern in patterns for path in ROOT.glob(pattern))
        for number, line in enumerate(path.read_text("utf-8").splitlines(), start=1)
        if len(line) > LONGEST_LINE
    ]
    for fault in faults:
        print(fault)
    return int(bool(faults))


def check_css() -> int:
    """css-beautify has no mode that only checks, so each file is compared with what it would write."""
    command, untidy = [str(BIN / "css-beautify"), *CSS_LAYOUT], []
    for path in sorted(ROOT.glob("static/**/*.css")):
        tidy = subprocess.check_output([*command, path], env={**os.environ, "PYTHONUTF8": "1"})
        if tidy.splitlines() != path.read_bytes().splitlines():
            untidy.append(str(path))
    if untidy:
        print("To lay out the CSS, run:", *command, "--replace", *untidy)
    return int(bool(untidy))


def lint() -> int:
    checks = (
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["lint-imports", "--no-cache"],
        ["djlint", "templates"],
        ["djlint", "templates", "--extension=jinja", "--profile=jinja"],
    )
    statuses = [subprocess.call([BIN / tool, *flags], cwd=ROOT) for tool, *flags in checks]
    return max(*statuses, check_line_lengths(), check_css())


def pytest_arguments(given: tuple[str, ...]) -> list[str]:
    in_parallel = ["-n", "auto", "--maxprocesses=4", "--dist=loadfile"]
    chosen = [] if "--all" in given else ["-m", "not slow"]
    return [*in_parallel, *chosen, *(argument for argument in given if argument != "--all")]


def benchmark_module(name: str) -> str:
    names = []
    for module in pkgutil.iter_modules([str(ROOT / "benchmarks")]):
        path = ROOT / "benchmarks" / module.name
        if (
            (path / "__main__.py").exists()
            if module.ispkg
            else "__main__" in path.with_suffix(".py").read_text("utf-8")
        ):
            names.append(module.name)
    if name not in names:
        sys.exit(f"Name a benchmark: {', '.join(names)}.")
    return f"benchmarks.{name}"


def become(*arguments: str) -> int:
    """Where the system allows, no wrapper is left between Melil and the signals sent to it."""
    if os.name != "nt":
        os.execv(PYTHON, [PYTHON, *arguments])
    return subprocess.call([PYTHON, *arguments])


def main(command: str = "--help", *arguments: str) -> int:
    refuse_unfit_python()
    install(for_development=command in ("test", "lint", "bench"))
    if command == "lint":
        return lint()
    if command == "test":
        os.chdir(ROOT)
        return become("-m", "pytest", *pytest_arguments(arguments))
    if command == "bench":
        os.chdir(ROOT)
        # As `melil` runs. Spinning threads would count as CPU time.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        return become("-m", benchmark_module(arguments[0] if arguments else ""), *arguments[1:])
    if command == "--help":
        print(__doc__, flush=True)
    return become(str(ROOT / "manage.py"), command, *arguments)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
