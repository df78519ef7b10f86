"""The pages by which a teacher gets a pupil back into their account. `practice.passwords` says who may."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cards.rates import limit
from practice import passwords
from practice.classes import taught_by
from practice.forms import explain_passwords
from practice.models import Membership, PasswordCode
from students.access import UserRequest
from students.models import AuditRecord
from tutor_site.accounts.attempts import remember_browser
from tutor_site.accounts.records import audit_name

HELD_CODE = "password_code"  # in a browser's session: the digest of the code that it typed
CODES_PER_MINUTE = 60  # for one teacher


@login_required
@require_POST
@never_cache
def password_code(request: UserRequest, seat: int) -> HttpResponse:
    seats = Membership.objects.filter(classroom__in=taught_by(request.user))
    found = get_object_or_404(seats.select_related("classroom__cohort", "learner__user"), pk=seat)
    limit(f"password-code:{request.user.pk}", CODES_PER_MINUTE, "Too many codes. Please wait a minute.")
    with transaction.atomic():
        code = passwords.make_code(found, request.user, timezone.now())
        _record(request.user, "password-code-made", found)
    # No redirect: it would have to carry the code in a cookie or the database.
    return render(request, "accounts/password_code.html", {"seat": found, "code": code})


@never_cache
def new_password(request: HttpRequest) -> HttpResponse:
    if code := _held_code(request):
        form = SetPasswordForm(code.user, request.POST or None)
        explain_passwords(form.fields["new_password1"], form.fields["new_password2"])
        if not form.is_valid():
            return render(request, "accounts/new_password.html", {"form": form})
        pupil = form.save(commit=False)  # hashing is slow, so it stays outside the transaction
        if _set_password(request, pupil):
            del request.session[HELD_CODE]
            login(request, pupil)
            messages.success(request, "Your password is changed, and other browsers are logged out.")
            response = redirect("practice:home")
            remember_browser(response, pupil.username)  # their wrong tries must not lock them out now
            return response
    error = "Your code has been used or has run out. If you did not set a password with it, ask for another."
    return render(request, "accounts/code.html", {"forgot": True, "error": error}, status=400)


@login_required
@require_POST
@transaction.atomic
def end_resets(request: UserRequest) -> HttpResponse:
    if seat := passwords.resetting_seat(request.user):
        passwords.end_resets(request.user)
        _record(request.user, "password-codes-refused", seat)
    messages.success(request, "No teacher can reset your password now. If you forget it, ask an admin.")
    return redirect("accounts:account")


def _held_code(request: HttpRequest) -> PasswordCode | None:
    digest = request.session.get(HELD_CODE)
    return passwords.working_code(digest, timezone.now()) if digest else None


@transaction.atomic
def _set_password(request: HttpRequest, pupil: User) -> bool:
    """Every login and reset link of the account is bound to its old password, and so ends here."""
    User.objects.select_for_update(no_key=True).filter(pk=pupil.pk).first()  # an admin may be promoting it
    code, seat = _held_code(request), passwords.resetting_seat(pupil)
    if not (code and code.made_by and seat and passwords.spend(code, timezone.now())):
        return False
    pupil.save(update_fields=["password"])
    _record(pupil, "password-code-used", seat, made_by=audit_name(code.made_by))
    return True


def _record(actor: User, action: str, seat: Membership, **detail: str) -> None:
    assert seat.learner.user is not None
    AuditRecord.objects.create(
        actor=audit_name(actor),
        action=action,
        cohort=seat.classroom.cohort,
        detail={"account": audit_name(seat.learner.user), **detail},
    )
