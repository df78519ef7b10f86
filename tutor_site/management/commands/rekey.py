import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.db import connection, transaction

from cards.errors import InputError
from students.models import AuditRecord
from studies.enrolment import hashing
from studies.models import Withdrawal
from studies.prolific.models import ProlificToken
from tutor_site.backup.archive import Reader

_ALWAYS = (
    "Everyone logs in again and adds their Prolific token again, and a log in the paper's authors' layout "
    "imports under new learner ids."
)


class Command(BaseCommand):
    help = "Go on with a new secret key, when the database's own is lost"
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        how = parser.add_mutually_exclusive_group()
        how.add_argument("--backup", type=Path, metavar="FILE", help="any backup of this site; only read")
        how.add_argument("--yes", action="store_true", help="go on without one, and forget who withdrew")

    def handle(self, *, backup: Path | None, yes: bool, **_: Any) -> None:
        with suppress(hashing.WrongSecretKey):
            connection.ensure_connection()
            hashing.check_key()
            self.stdout.write("The secret key is the database's own. Nothing was changed.")
            return
        forgotten = 0 if backup else Withdrawal.objects.exclude(person_hash="").count()
        loss = f"Withdrawals no longer recognised, whose people could take part again: {forgotten:,}."
        if not (backup or yes):
            raise InputError(
                "Nothing was changed. There are two ways to go on with the present key.\n"
                "  melil rekey --backup FILE  With a backup of this site, of any age: forgets nobody.\n"
                f"  melil rekey --yes          {loss}\n"
                f"Either way, all records stay and those who have one are still recognised. {_ALWAYS}"
            )
        with transaction.atomic():
            hashing.adopt(_key_in(backup) if backup else secrets.token_hex(32))
            ProlificToken.objects.all().delete()  # sealed with the key that is lost
            AuditRecord.objects.create(actor="command line", action="rekey", detail={"forgotten": forgotten})
        self.stdout.write(f"The database now goes with the present secret key. {loss} {_ALWAYS}")


def _key_in(backup: Path) -> str:
    with backup.open("rb") as file:
        key = Reader(file, str(backup)).header.hash_key
    if not hashing.fits(key):
        raise InputError(f"{backup} was not made with this database's key. Try another backup.")
    return key
