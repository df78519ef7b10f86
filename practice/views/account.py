"""Signing up, and taking or deleting one's data."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.db import IntegrityError, transaction
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cards.errors import InputError
from cards.rates import limit
from practice.erasing import delete_account, erase_progress
from practice.exporting import personal_archive
from practice.forms import PasswordCheckForm, SignUpForm
from students.access import UserRequest
from students.learners import claim_guest, disown_guest, find_learner, log_out
from students.rates import client_address

# By address, which several classes may share. A taken name or a weak password must not use up an account.
SIGN_UPS_PER_MINUTE, SIGN_UP_FORMS_PER_MINUTE = 120, 600
DOWNLOADS_PER_MINUTE = PASSWORD_CHECKS_PER_MINUTE = 10


def signed_up(request: HttpRequest, form: SignUpForm) -> bool:
    """Make the account and log it in, if the form was sent and is valid."""
    if not form.is_bound:
        return False
    message = "Too many sign-ups came from your network just now. Please try again in a minute."
    limit(f"sign-up-form:{client_address(request)}", SIGN_UP_FORMS_PER_MINUTE, message)
    if not form.is_valid():
        return False
    limit(f"sign-up:{client_address(request)}", SIGN_UPS_PER_MINUTE, message)
    user = form.save(commit=False)  # hashing is slow, so it stays outside the transaction
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:  # a double click
        form.add_error("username", "That name was taken just now. If it was by you, log in.")
        return False
    login(request, user)
    return True


@never_cache
def sign_up(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("practice:home")
    if not settings.GUEST_PRACTICE:
        return render(request, "practice/sign_up.html", status=403 if request.method == "POST" else 200)
    form = SignUpForm(request.POST or None)
    if signed_up(request, form):
        settle_guest(request, is_own="not_mine" not in request.POST)
        return onward(request.GET.get("next", ""))
    return render(request, "practice/sign_up.html", {"form": form})


@login_required
@require_POST
def guest_progress(request: UserRequest) -> HttpResponse:
    """The answer to whether what this browser did as a guest is the account's."""
    settle_guest(request, is_own="mine" in request.POST)
    return onward(request.POST.get("next", ""))


def settle_guest(request: HttpRequest, is_own: bool) -> None:
    if not is_own:
        disown_guest(request)
    elif (user := _account(request)) and claim_guest(request, user):
        messages.success(request, "Your progress as a guest is now part of this account.")


def onward(wanted: str, otherwise: str = "practice:home") -> HttpResponse:
    is_local = (
        wanted.startswith("/") and wanted.isprintable() and url_has_allowed_host_and_scheme(wanted, None)
    )
    return HttpResponseRedirect(wanted if is_local else reverse(otherwise))


@never_cache
def data(request: HttpRequest) -> HttpResponse:
    """Open to guests even after guest practice is turned off: their data is still theirs."""
    user, learner = _account(request), find_learner(request)
    if "password" in request.POST and not user:  # an account's form, sent after its login ended
        messages.warning(request, "Your login had ended, so nothing was deleted.")
        return redirect_to_login(request.path)
    form = PasswordCheckForm(user, request.POST or None) if user else None
    if request.method == "POST" and user:
        limit(f"erase:{user.pk}", PASSWORD_CHECKS_PER_MINUTE, "Too many tries. Please wait a minute.")
    if request.method != "POST" or (form and not form.is_valid()):
        return render(request, "practice/data.html", {"form": form, "learner": learner})
    # Staff hold studies and other people's records, so only an admin ends their accounts.
    if user and not user.is_staff and "account" in request.POST:
        delete_account(user)
        log_out(request)
        messages.success(request, "Your account and all of its progress are deleted.")
    elif user and "progress" not in request.POST:
        raise InputError("Nothing was deleted, since the form did not ask for anything that you may delete.")
    else:
        if learner:
            erase_progress(learner)
        messages.success(request, "Your progress is deleted.")
    return redirect("home")


@never_cache
def download(request: HttpRequest) -> HttpResponseBase:
    user, learner = _account(request), find_learner(request)
    if not (user or learner):
        return redirect("practice:data")
    owner = f"user:{user.pk}" if user else learner
    limit(f"download:{owner}", DOWNLOADS_PER_MINUTE, "Too many downloads. Please wait a minute.")
    archive = personal_archive(user, learner, timezone.now())
    return FileResponse(archive, as_attachment=True, filename="melil-my-data.zip")


def _account(request: HttpRequest) -> User | None:
    return request.user if isinstance(request.user, User) else None
