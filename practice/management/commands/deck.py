"""The deck command, with what needs a learner. Django prefers it, since this app is listed first."""

from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from tqdm import tqdm

from cards.errors import InputError
from cards.importing import Report
from cards.management.commands import deck
from cards.models import StoredDeck
from practice.imports.reviews import bring_reviews, check_progress, prepare_courses
from students.models import Learner


class Command(deck.Command):
    def add_import_flags(self, keep: ArgumentParser) -> None:
        super().add_import_flags(keep)
        keep.add_argument(
            "--history", action="store_true", help="bring an Anki package's reviews, as the owner's"
        )

    def before_storing(self, report: Report, options: dict[str, Any]) -> None:
        if options["history"]:
            if not options["owner"]:
                raise InputError("--history needs --owner, to say whose the reviews are.")
            check_progress(report.progress)
        elif report.progress and (answers := report.progress.answers):
            self.stderr.write(
                f"Reviews in the package: {answers:,}. --owner USER --history brings them.", str
            )

    def after_storing(
        self, stored: StoredDeck, owner: User | None, report: Report, options: dict[str, Any]
    ) -> None:
        if options["history"] and report.progress:
            learner = Learner.objects.get_or_create(user=owner)[0]
            with tqdm(total=report.progress.answers, unit=" reviews", leave=False, disable=None) as bar:
                brought = bring_reviews(learner, stored, report.progress, bar.update)
            prepare_courses(learner, stored)
            self.stderr.write(str(brought), str)
