"""What admins do with other people's accounts."""

from datetime import timedelta

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cards.errors import InputError
from practice.passwords import end_resets
from students.access import UserRequest, admin_required
from tutor_site.accounts.invitations import open_invitations
from tutor_site.accounts.links import show_link
from tutor_site.accounts.records import LEARNER, ROLES, audit_name, give_role, record, role_of
from tutor_site.accounts.revoking import (
    end_all_access,
    end_links_made_by,
    end_reset_link,
    end_tokens,
    reset_tokens,
)

PAGE_SIZE = 50


@admin_required
def people(request: UserRequest) -> HttpResponse:
    search = request.GET.get("q", "").strip()[:150]
    users = User.objects.filter(username__icontains=search).order_by("-is_staff", "-is_active", "username")
    page = Paginator(users, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "people": [(user, role_of(user)) for user in page],
        "search": search,
        "invitations": open_invitations().select_related("invited_by").order_by("pk"),
    }
    return render(request, "accounts/people.html", context)


@admin_required
def person(request: UserRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    context = {
        "person": user,
        "role": role_of(user),
        "roles": ROLES,
        "cohorts": user.cohorts.order_by("name"),
    }
    return render(request, "accounts/person.html", context)


@admin_required
@require_POST
@transaction.atomic
def set_role(request: UserRequest, pk: int) -> HttpResponse:
    user, role = _somebody_else(request, pk), request.POST.get("role", "")
    if role not in ROLES:
        raise InputError(f"A role is one of: {', '.join(ROLES)}.")
    if role != role_of(user):
        end_links_made_by(user)
        end_resets(user)  # what it makes as staff may outlast the role
        if LEARNER in (role, role_of(user)):
            end_tokens(user)
    give_role(user, role)
    user.save(update_fields=["is_staff", "is_superuser"])
    record(request.user, "role", account=user.username, role=role)
    messages.success(request, f"The role of {user.username} is now {role}.")
    return redirect("accounts:person", pk)


@admin_required
@require_POST
def set_active(request: UserRequest, pk: int) -> HttpResponse:
    user = _somebody_else(request, pk)
    wanted = request.POST.get("active") == "true"
    if not wanted:
        user.is_active = False
        user.save(update_fields=["is_active"])
    # Before a reactivation too, for a login that was under way as the account was deactivated.
    if not user.is_active:
        end_all_access(user)
    if wanted:
        user.is_active = True
        user.save(update_fields=["is_active"])
    record(request.user, "reactivate" if user.is_active else "deactivate", account=audit_name(user))
    messages.success(request, f"{user.username} can {'' if user.is_active else 'no longer '}log in.")
    return redirect("accounts:person", pk)


@admin_required
@require_POST
@never_cache
def reset_link(request: UserRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk, is_active=True)
    record(request.user, "reset-link", account=audit_name(user))
    end_reset_link(user, next_made_by=request.user)
    parts = [urlsafe_base64_encode(str(pk).encode()), reset_tokens.make_token(user)]
    lifetime = timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
    return show_link(
        request, f"New password for {user.username}", reverse("accounts:reset", args=parts), lifetime
    )


def _somebody_else(request: UserRequest, pk: int) -> User:
    if pk == request.user.pk:
        raise InputError("Ask another admin to change your own account, so that the site always has one.")
    return get_object_or_404(User, pk=pk)
