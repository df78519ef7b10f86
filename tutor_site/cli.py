"""The `melil` command: Django's command line, with plain errors and a database that sets itself up."""

import gc
import io
import os
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import OperationalError

from cards.errors import InputError
from tutor_site.pythons import refuse_unfit_python


def main() -> None:
    refuse_unfit_python()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tutor_site.settings")
    # Melil's matrices are small and its work is spread over processes, so BLAS's threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Results are files in the making, so they must not depend on the terminal's locale.
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    try:
        _run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit complains
    except InputError as error:
        sys.exit(f"melil: {error.for_command}")
    except ImproperlyConfigured as error:
        sys.exit(f"melil: {error}")
    except OperationalError as error:
        sys.exit(f"melil: the database is not available: {' '.join(str(error).split())}")
    except OSError as error:
        sys.exit(f"melil: {error.filename}: {error.strerror}" if error.filename else f"melil: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> None:
    if arguments == ["--version"]:
        print(version("melil"))
        return
    gc.disable()  # what is loaded here stays for good, so searching it for garbage only takes time
    django.setup()
    gc.freeze()
    gc.enable()
    own = {name: app for name, app in get_commands().items() if not app.startswith(_LIBRARIES)}
    if arguments in ([], ["help"], ["--help"], ["-h"]):
        _print_commands(own)
        return
    if arguments[0] in own or arguments[0] == "createsuperuser":
        from tutor_site.database import migrate_on_first_use

        migrate_on_first_use()
    execute_from_command_line(["melil", *arguments])


_LIBRARIES = ("django", "rest_framework", "drf_spectacular")


def _print_commands(commands: dict[str, str]) -> None:
    print("usage: melil COMMAND [--help]\n")
    for name, app in sorted(commands.items()):
        print(f"  {name:<16}{load_command_class(app, name).help.splitlines()[0].rstrip('.')}")
    print("\nDjango's own commands work too: melil help --commands")
