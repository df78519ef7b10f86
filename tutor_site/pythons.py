"""Which Python Melil needs. `dev.py` asks before anything is installed, and perhaps from an old Python."""

import platform
import sys


def refuse_unfit_python() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Melil needs Python 3.11 or later.")
    if sys.version_info >= (3, 15) and (platform.system(), platform.machine()) == ("Darwin", "x86_64"):
        sys.exit(
            "On an Intel Mac, Melil needs Python 3.11 to 3.14, since numba is not built for later ones. "
            "Install Python 3.13 from python.org, and use `python3.13` where you used this one."
        )
