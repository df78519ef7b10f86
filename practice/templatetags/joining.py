"""What pages show of the ways into a class, and of a teacher's part in a pupil's password."""

from datetime import timedelta

from django import template
from django.contrib.auth.models import User
from django.db.models import QuerySet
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
def past_resets(user: User, within_days: int = 0) -> QuerySet[PasswordCode]:
    """Not just the latest: whoever used one code themselves could give the pupil the next."""
    used = user.password_codes.exclude(used_at=None).select_related("made_by").order_by("-used_at")
    return used.filter(used_at__gt=timezone.now() - timedelta(days=within_days)) if within_days else used
