"""What pages show of the ways into a class, and of a teacher's part in a pupil's password."""

from datetime import timedelta

from django import template
from django.contrib.auth.models import User
from django.utils import timezone

from practice import addresses, codes, joining, passwords
from practice.models import PasswordCode

register = template.Library()
register.filter(codes.grouped)
register.filter(joining.unseen_answers)
register.filter(passwords.resetting_seat)
register.filter("reset_refusal", passwords.refusal)
register.filter("site_address", lambda request: addresses.SiteAddress(request))


@register.simple_tag
def last_reset(user: User, within_days: int = 0) -> PasswordCode | None:
    used = user.password_codes.exclude(used_at=None).select_related("made_by").order_by("used_at")
    if within_days:
        used = used.filter(used_at__gt=timezone.now() - timedelta(days=within_days))
    return used.last()
