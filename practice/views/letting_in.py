"""A teacher's link, code and QR code."""

import segno
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from practice.addresses import SiteAddress
from practice.classes import taught_by
from practice.joining import replace_link
from students.access import UserRequest


@login_required
def poster(request: UserRequest, pk: int) -> HttpResponse:
    """To project or print. It names no pupil."""
    classroom, site = get_object_or_404(taught_by(request.user), pk=pk), SiteAddress(request)
    showing = classroom.code[:4] if classroom.is_open else ""  # enough to tell that it was replaced
    context = {"classroom": classroom, "joined": classroom.memberships.count(), "showing": showing}
    if "HX-Request" in request.headers:
        reply = render(request, "practice/_joined_so_far.html", context)
        # Another tab may have changed what this one shows to a whole room.
        if request.GET.get("showing") != showing:
            reply["HX-Refresh"] = "true"
        return reply
    # The link and not the code, so that a scan is never held up by other people's wrong guesses.
    drawing = segno.make_qr(site.root + classroom.join_path, error="m")
    qr_code = drawing.svg_data_uri(omitsize=True, dark="#000", light="#fff")
    return render(request, "practice/poster.html", context | {"site": site, "qr_code": qr_code})


@login_required
@require_POST
def new_link(request: UserRequest, pk: int) -> HttpResponse:
    replace_link(get_object_or_404(taught_by(request.user), pk=pk))
    messages.success(request, "The old code and link no longer work. Those who joined stay in the class.")
    return redirect("practice:manage-class", pk)


@login_required
@require_POST
def set_open(request: UserRequest, pk: int) -> HttpResponse:
    classroom = get_object_or_404(taught_by(request.user), pk=pk)
    classroom.is_open = request.POST.get("open") == "true"
    classroom.save(update_fields=["is_open"])
    if classroom.is_open:
        messages.success(request, "Learners can join again, with the same code and link.")
    else:
        messages.success(request, "Nobody else can join now. Those who joined stay in the class.")
    return redirect("practice:manage-class", pk)
