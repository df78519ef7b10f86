"""Logging in and out, and setting a password from an admin's link."""

from typing import Any

from django.contrib.auth import views
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.urls import reverse_lazy
from django.views.decorators.http import require_POST

from cards.errors import TooOften
from practice.views.account import onward
from students import learners
from tutor_site.accounts.attempts import password_attempt, remember_browser
from tutor_site.accounts.revoking import end_tokens, reset_tokens


class LoginForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That username and password do not match an active account."
    }

    def clean_username(self) -> str:
        """Names that differ only in case cannot both be registered, so any case will do here."""
        typed = self.cleaned_data["username"]
        names = list(User.objects.filter(username__iexact=typed).values_list("username", flat=True))
        return str(names[0] if len(names) == 1 else typed)

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        assert self.request is not None
        try:
            with password_attempt(self.request, self.cleaned_data["username"]):
                return super().clean()
        except TooOften as refusal:
            raise ValidationError(str(refusal), code="too_often") from None


class Login(views.LoginView):
    template_name = "accounts/login.html"
    form_class = LoginForm

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        remember_browser(response, form.get_user().get_username())
        return response

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", "too_often"):
            response.status_code = 429
        return response


@require_POST
def log_out(request: HttpRequest) -> HttpResponse:
    learners.log_out(request)
    return onward(request.POST.get("next", ""), "home")


class Reset(views.PasswordResetConfirmView):
    template_name = "accounts/reset.html"
    token_generator = reset_tokens
    post_reset_login = True
    success_url = reverse_lazy("home")

    def get_user(self, uidb64: str) -> User | None:
        user = super().get_user(uidb64)
        return user if isinstance(user, User) and user.is_active else None

    def form_valid(self, form: SetPasswordForm) -> HttpResponse:
        # The old password may have been stolen, and tokens made with it. And whoever made this link
        # could follow it, and must not come to spend the account's money on Prolific.
        end_tokens(form.user)
        response = super().form_valid(form)
        remember_browser(response, form.user.get_username())
        return response
