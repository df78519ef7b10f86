"""The one box for whatever a teacher gave a pupil: a class's code or link, or a code for a new password."""

import re

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from cards.errors import InputError, TooOften
from practice import passwords
from practice.codes import CLASS_CODE_LENGTH, LETTERS, PASSWORD_CODE_LENGTH, tidied
from practice.models import Classroom
from tutor_site.accounts.attempts import code_attempt
from tutor_site.accounts.pupils import HELD_CODE

_LONGEST = 500  # a link, with a sentence that was copied along with it
_CLASS_LINK = re.compile(r"/learn/join/([\w-]+)", re.ASCII)
_PARTICIPANTS_KEY = re.compile(r"[a-z2-7]{4}[- ][a-z2-7]{4}", re.IGNORECASE)


@never_cache
def enter_code(request: HttpRequest) -> HttpResponse:
    typed = request.POST.get("code", "").strip()[:_LONGEST]
    context, status = {"typed": typed, "forgot": "forgot" in request.GET}, 200
    if request.method == "POST":
        try:
            return redirect(_follow(request, typed))
        except InputError as error:
            context["error"], status = str(error), 429 if isinstance(error, TooOften) else 400
    return render(request, "accounts/code.html", context, status=status)


def _follow(request: HttpRequest, typed: str) -> str:
    if link := _CLASS_LINK.search(typed):
        return reverse("practice:join", args=[link[1]])
    code = _well_formed(typed)  # what could be nobody's code is no guess, and is not counted
    with code_attempt(request):
        return _class_path(code) if len(code) == CLASS_CODE_LENGTH else _password_path(request, code)


def _well_formed(typed: str) -> str:
    code = tidied(typed)
    if "://" in typed:
        raise InputError("That is not a class’s link. If it is a study’s, open it in your browser instead.")
    if _PARTICIPANTS_KEY.fullmatch(typed) and not set(code) <= set(LETTERS):
        raise InputError("That looks like the key for a study. Open the study’s link, and type it there.")
    if len(code) not in (CLASS_CODE_LENGTH, PASSWORD_CODE_LENGTH):
        raise InputError(
            f"A class’s code has {CLASS_CODE_LENGTH} letters, and one for a new password has "
            f"{PASSWORD_CODE_LENGTH}. You typed {len(code)}."
        )
    if stray := next((each for each in code if each not in LETTERS), None):
        raise InputError(f"No code has “{stray}” in it. Look at that letter again.")
    return code


def _class_path(code: str) -> str:
    if classroom := Classroom.objects.filter(short_code=code).first():
        return classroom.join_path
    raise InputError("No class has this code. Check each letter, or ask your teacher whether it has changed.")


def _password_path(request: HttpRequest, code: str) -> str:
    if not (found := passwords.working_code(passwords.digest_of(code), timezone.now())):
        raise InputError(
            "This code does not work. Check each letter, or ask your teacher for a new one: "
            "each works once, within an hour."
        )
    request.session[HELD_CODE] = found.digest  # and not in the address, which a shared browser remembers
    return reverse("accounts:new-password")
