from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cards.errors import InputError
from students.access import UserRequest, staff_required
from studies import payments
from studies.access import get_study
from studies.models import Payment
from studies.pages.replies import attachment, reporting
from studies.results import flags

SHOWN = 200


@staff_required
@never_cache
def show(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    if request.method == "POST":
        with reporting(request, "Ready below. Upload each file to the platform once."):
            payments.create_batches(study, request.user.username, without_idle="without_idle" in request.POST)
        return redirect("studies:payments", pk)
    due = payments.dues(study)
    context = {
        "study": study,
        "due": due,
        "shown": _with_flags(due.payments[:SHOWN]),
        "batches": study.payment_batches.filter(transfer=""),
    }
    return render(request, "studies/payments.html", context)


@staff_required
@require_POST
def download(request: UserRequest, pk: int, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(get_study(request.user, pk).payment_batches, pk=batch_id)
    # A download does not reload the page, so its button may not know of the first one.
    try:
        text = payments.batch_file(batch, request.user.username, again="again" in request.POST)
    except InputError as error:
        messages.warning(request, str(error))
        return redirect("studies:payments", pk)
    suffix = f"bonuses-{batch.pk}{'-downloaded-before' if batch.downloads > 1 else ''}.csv"
    return attachment(text, batch.study, suffix, "text/csv")


@staff_required
@require_POST
def cancel(request: UserRequest, pk: int, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(get_study(request.user, pk).payment_batches, pk=batch_id)
    with reporting(request, f"Batch {batch.pk} is cancelled. What is still earned in it is due again."):
        payments.cancel_batch(batch, request.user.username, never_uploaded="never_uploaded" in request.POST)
    return redirect("studies:payments", pk)


def _with_flags(due: list[Payment]) -> list[tuple[Payment, list[str]]]:
    learners = [payment.participant.learner_id for payment in due]
    raised = flags.raised_by(learners)
    labels = ([flags.LABELS[name] for name in raised[learner]] for learner in learners)
    return list(zip(due, labels, strict=True))
