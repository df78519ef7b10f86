import platform
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tutor_site.pythons import refuse_unfit_python

PROJECT = tomllib.loads((Path(__file__).resolve().parents[2] / "pyproject.toml").read_text())["project"]


def test_an_intel_mac_is_told_which_python_to_use(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"needs Python 3\.11 to 3\.14"):
        patch.setattr(sys, "version_info", (3, 15, 0))
        refuse_unfit_python()


@pytest.mark.parametrize(("kernel", "wanted"), [(22, False), (23, True), (25, True)])
def test_on_python_3_14_only_a_newer_macos_asks_for_onnxruntime(kernel, wanted):
    """The check in CI cannot see this, since uv makes up no kernel version."""
    mac = {"sys_platform": "darwin", "platform_machine": "arm64", "python_version": "3.14"}
    mac["platform_version"] = f"Darwin Kernel Version {kernel}.6.0"
    needs = [need for need in map(Requirement, PROJECT["dependencies"]) if need.name == "onnxruntime"]
    assert any(need.marker.evaluate(mac) for need in needs) == wanted
