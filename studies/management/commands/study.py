import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.db import transaction
from django.db.models import Q
from django.template.defaultfilters import pluralize

from cards.errors import InputError
from studies import payments
from studies.access import named_study
from studies.design import files, lifecycle
from studies.design.endings import handback, reachable
from studies.design.faults import faults
from studies.enrolment.hashing import person_hash
from studies.enrolment.visits import State
from studies.enrolment.withdrawal import erase
from studies.links import recruiting_link
from studies.management import design_files
from studies.models import Participant, PaymentBatch, Study
from studies.platforms import PLATFORMS
from studies.prolific import commands as prolific
from studies.reporting import printing, writing
from studies.results import attendance
from studies.results.progress import progress
from studies.results.report import StudyReport
from studies.results.rulings import apply_rules
from studies.results.samples import Sample, members

ACTOR = lifecycle.COMMAND_LINE
_STATUSES = {"open": Study.Status.OPEN, "pause": Study.Status.PAUSED, "close": Study.Status.CLOSED}


class Command(BaseCommand):
    help = "Create, open and close studies, and write their bonus files."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)

        def on_study(action: str, help: str) -> ArgumentParser:
            command = actions.add_parser(action, help=help, description=help)
            command.add_argument("name", help="the study's name")
            return command

        create = actions.add_parser("create", help="Create and open a study, and print its participant path.")
        source = create.add_mutually_exclusive_group(required=True)
        source.add_argument("--template", choices=files.TEMPLATES)
        source.add_argument("--file", type=Path, help="a design file")
        create.add_argument("--name", required=True)
        create.add_argument("--recruiter", choices=PLATFORMS, help="in place of the design's platform")
        create.add_argument("--quota", type=int, help="completed participants wanted in each condition")
        create.add_argument("--owner", help="the experimenter who gets it (admins see every study)")
        create.add_argument(
            "--draft", action="store_true", help="leave it unopened, and print its preview path"
        )

        actions.add_parser("template", help="Print a template as a design file.").add_argument(
            "template", choices=files.TEMPLATES
        )
        trials = actions.add_parser("trials", help="Print the cards that a design would show, as CSV.")
        trials.add_argument("file", help="a design file, or a template's name")
        trials.add_argument("--participants", type=int, help="(default: one for each condition)")
        trials.add_argument(
            "--right", type=float, default=1.0, help="the share of answers that are right (default: 1)"
        )
        trials.add_argument("--pages", action="store_true", help="list pages and their questions too")
        actions.add_parser("list", help="List all studies.")
        on_study("show", "Print a study's counts, codes and links.")
        results = on_study("results", "Print a study's flow, means and contrasts.")
        form = results.add_mutually_exclusive_group()
        form.add_argument("--json", action="store_true", help="as JSON")
        form.add_argument("--methods", action="store_true", help="print a methods section instead")
        form.add_argument("--preregistration", action="store_true", help="print a draft of one instead")
        on_study("design", "Print a study's design file.")
        on_study(
            "update", "Replace a draft's design, or correct an opened study's codes and addresses."
        ).add_argument("--file", type=Path, required=True)
        on_study("open", "Open a draft, which freezes it, or resume a paused study.")
        on_study("pause", "Take no new participants for now.")
        on_study("close", "Take no new participants again.")
        on_study("copy", "Make a draft with the same design.").add_argument("new_name")
        rehearse = on_study("rehearse", "Make an open copy in which bots count, and print its path.")
        rehearse.add_argument("new_name", nargs="?", default="", help="(default: NAME rehearsal)")
        rehearse.add_argument("--play", action="store_true", help="also play bots through every visit")
        rehearse.add_argument("--bots", type=int, metavar="N", help="play so many (default: fill the places)")
        rehearse.add_argument("--drop-out", type=float, default=0, metavar="SHARE", help="who leave, as 0.3")
        on_study("delete", "Delete a draft or a rehearsal.")
        bonuses = on_study("bonuses", "Print a payment file of the bonuses that no earlier file holds.")
        instead = bonuses.add_mutually_exclusive_group()
        instead.add_argument("--again", type=int, metavar="BATCH", help="print an earlier file instead")
        instead.add_argument("--cancel", type=int, metavar="BATCH", help="make a file's bonuses due again")
        instead.add_argument(
            "--without-idle", action="store_true", help="decide prizes although idle people may yet finish"
        )
        bonuses.add_argument(
            "--never-uploaded", action="store_true", help="confirm this of the file that you cancel"
        )
        prolific.add_actions(on_study)
        ids = on_study("ids", "Print the recruiter ids of those who are due at a visit.")
        ids.add_argument("visit", help="its name, such as week-2")
        ids.add_argument("--state", choices=State.values, default=State.DUE, help="(default: due)")
        on_study("erase", "Erase a participant who asked to withdraw.").add_argument(
            "participant", help="their recruiter id, or the reference that their pages show"
        )

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "create":
            self._show(design_files.create(options))
        elif action == "template":
            self.stdout.write(files.to_toml(files.template(options["template"])))
        elif action == "trials":
            design_files.print_trials(
                self.stdout, options["file"], options["participants"], options["right"], options["pages"]
            )
        elif action == "list":
            for study in Study.objects.all():
                apply_rules(study)
                counted = members(study.participants.all(), Sample.COUNTED).count()
                self.stdout.write(f"{study.name}\t{study.status}\t{counted} counted")
        else:
            self._act_on(named_study(options["name"]), action, options)

    def _act_on(self, study: Study, action: str, options: dict[str, Any]) -> None:
        if action == "design":
            self.stdout.write(files.to_toml(study.design))
        elif action == "results":
            self._results(StudyReport(study), options)
        elif action == "bonuses":
            self._bonuses(study, options)
        elif action in prolific.ACTIONS:
            for line in prolific.run(study, action, options):
                self.stdout.write(line)
        elif action == "ids":
            self.stdout.write(
                attendance.ids_file(study, options["visit"], options["state"], ACTOR), ending=""
            )
        elif action == "delete":
            lifecycle.delete_study(study)
            self.stdout.write("Deleted.")
        elif action == "erase":
            for participant in _records_of(study, options["participant"].strip()):
                erase(participant, ACTOR)
            self.stdout.write("Erased.")
        else:
            if action == "update":
                with transaction.atomic():
                    lifecycle.save_design(study, design_files.read_design(options["file"]))
            elif action == "copy":
                study = lifecycle.copy_study(study, options["new_name"])
            elif action == "rehearse":
                study = _rehearse(study, options)
            elif action in _STATUSES:
                lifecycle.change_status(study, _STATUSES[action], ACTOR)
            self._show(study)

    def _results(self, report: StudyReport, options: dict[str, Any]) -> None:
        if options["json"]:
            self.stdout.write(json.dumps(report.to_json(), allow_nan=False))
        elif options["preregistration"]:
            self.stdout.write(writing.preregistration(report))
        elif options["methods"] and report.study.is_draft:
            raise InputError("A draft has no methods to report yet. Try --preregistration.")
        else:
            self.stdout.write(writing.methods(report) if options["methods"] else printing.as_text(report))

    def _show(self, study: Study) -> None:
        lines = [f"{study.name} is {'a draft' if study.is_draft else study.status}."]
        for row in progress(study):
            wanted = f" of {row.condition.quota}" if row.condition.quota else ""
            lines.append(
                f"Condition {row.condition.name}: {row.counted}{wanted} completed and counted, "
                f"{row.active} in progress, {row.abandoned} abandoned, {row.left_out} left out"
            )
        lines += attendance.summary(study)
        recruiter = study.design.recruiter
        for ending in reachable(study.design, has_quotas=True):
            code, address, _ = handback(recruiter, ending)
            lines += [f"Code for {ending.name}: {code}"] if code else []
            lines += [f"Return address for {ending.name}: {address}"] if ending.redirect else []
        heading = "Before opening" if study.is_draft else "To correct"
        lines += [f"{heading}: {fault.text}" for fault in faults(study)]
        if study.is_draft:
            lines += ["Preview path:", study.preview_path]
        else:
            lines.append(f"Preview path: {study.preview_path}")
            if (link := recruiting_link(study, settings.PUBLIC_URL)) != study.join_path:
                lines.append(f"Link for participants: {link}")
            lines += ["Participant path:", study.join_path]
        self.stdout.write("\n".join(lines))

    def _bonuses(self, study: Study, options: dict[str, Any]) -> None:
        if options["cancel"] is not None:
            batch = _batch(study, options["cancel"])
            payments.cancel_batch(batch, ACTOR, never_uploaded=options["never_uploaded"])
            self.stdout.write(f"Batch {batch.pk} is cancelled.")
            return
        if options["again"] is None:
            batch = payments.create_batch(study, ACTOR, without_idle=options["without_idle"])
        else:
            batch = _batch(study, options["again"])
        text = payments.batch_file(batch, ACTOR)  # first, since it brings the batch's figures up to date
        people = f"{batch.people} {pluralize(batch.people, 'person,people')}"
        note = f"Batch {batch.pk}: {batch.total} to {people}. Uploading it twice pays twice."
        if options["again"] is None and batch.people == study.design.recruiter.preset.most_payees:
            note += f" That is all that one file takes. People still due: {payments.dues(study).people:,}."
        self.stderr.write(note, style_func=str)
        self.stdout.write(text, ending="")


def _rehearse(study: Study, options: dict[str, Any]) -> Study:
    from tqdm import tqdm

    from studies.rehearsals import crowds

    with transaction.atomic():
        rehearsal = lifecycle.rehearse_study(study, options["new_name"])
        crowd = crowds.new_crowd(rehearsal, options["bots"], options["drop_out"])
    if options["play"] or options["bots"] or options["drop_out"]:
        list(tqdm(crowds.play(rehearsal, crowd), total=crowd.bots, unit="bot", disable=None))
    return rehearsal


def _batch(study: Study, number: int) -> PaymentBatch:
    for batch in study.payment_batches.all():
        if batch.pk == number:
            return batch
    raise InputError(f"{study.name} has no batch {number}.")


def _records_of(study: Study, name: str) -> list[Participant]:
    """By the id itself too: a record made under another secret key has another hash."""
    named = Q(learner__label=name) | Q(recruiter_id__iexact=name) | Q(person_hash=person_hash(name))
    if name and (found := list(study.participants.filter(named))):
        return found
    raise InputError(f"{study.name} has no participant {name!r}.")
