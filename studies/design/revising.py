"""Saving an outline, and taking the last change back. The study is locked by the caller."""

from django.contrib.auth.models import User

from cards.errors import InputError
from studies.design import lifecycle
from studies.design.outline import Outline
from studies.models import Revision, Study
from studies.schema import Design

MOST_UNDONE = 30  # changes; chosen by judgement


def outline_of(study: Study, design: Design | None = None) -> Outline:
    """Of its design, or of one that is to replace it."""
    edition, ids = study.revisions.values_list("pk", "ids").last() or (0, {})
    return Outline(design or study.design, ids, edition)


def save(study: Study, outline: Outline, summary: str, user: User) -> None:
    design, ids = Design.parse(outline.root.table), outline.ids()
    before = Revision(study=study, document=study.document, ids=outline_of(study).ids())
    lifecycle.save_design(study, design, user)
    if not study.is_draft or study.document == before.document:
        return
    latest = study.revisions.last()
    if latest is None or latest.document != before.document:
        before.save()
    study.revisions.create(document=study.document, ids=ids, summary=summary)
    too_old = study.revisions.reverse().values_list("pk", flat=True)[MOST_UNDONE + 1 :]
    study.revisions.filter(pk__in=list(too_old)).delete()


def last_change(study: Study) -> Revision | None:
    """None unless it can be undone. A command or the API may have replaced the design since."""
    latest = study.revisions.last()
    is_current = latest and latest.summary and latest.document == study.document
    return latest if is_current and study.revisions.count() > 1 else None


def undo(study: Study, revision: str, user: User) -> str:
    """`revision` is the one that the page showed. Returns its summary."""
    change = last_change(study)
    if change is None or str(change.pk) != revision:
        raise InputError("The design has changed since this page was opened, so nothing was undone.")
    change.delete()
    earlier = study.revisions.latest("pk")
    lifecycle.save_design(study, Design.parse(earlier.document), user)
    earlier.document = study.document  # which may have been given other codes
    earlier.save()
    return change.summary
