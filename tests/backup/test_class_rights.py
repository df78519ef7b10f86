"""A restore gives no teacher back a pupil's account, and no class back a way in."""

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.utils import timezone

from cards import store
from practice import classes, passwords
from practice.joining import admit, replace_link
from practice.models import Classroom, Membership
from students.models import Learner
from tests.backup.using import melil
from tests.playing import ANIMALS

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


def test_codes_resets_and_decks_that_were_ended_stay_ended(staff, tmp_path):
    kept_deck, removed = (store.save_deck(ANIMALS, name, owner=staff).deck for name in ("kept", "removed"))
    kept, closed = (classes.open_class(staff, kept_deck, name) for name in ("kept", "closed"))
    classes.add_deck(kept, removed)
    seats = {
        name: admit(classroom, Learner.objects.create(user=User.objects.create_user(name)), made_account=True)
        for name, classroom in {"stayed": kept, "refused": kept, "rejoined": kept, "gone": closed}.items()
    }
    digest = passwords.digest_of(passwords.make_code(seats["stayed"], staff, timezone.now()))
    melil("backup", tmp_path / "my.backup")
    passwords.end_resets(seats["refused"].learner.user)
    classes.leave(kept, seats["rejoined"].learner)
    admit(kept, seats["rejoined"].learner, made_account=False)
    classes.close_class(closed)
    classes.remove_deck(kept, removed)
    replace_link(kept)
    Classroom.objects.update(is_open=False)

    melil("restore", tmp_path / "my.backup", "--replace")
    assert Membership.objects.get(may_reset_password=True).learner.user.username == "stayed"
    assert passwords.working_code(digest, timezone.now()) is None
    assert list(Classroom.objects.values_list("is_open", flat=True)) == [False, False]
    restored = Classroom.objects.get(cohort__name="kept")
    assert (restored.short_code, restored.listed_decks) == (kept.short_code, [kept_deck])


def test_an_upgrade_keeps_each_link_and_adds_a_code_but_no_right_to_reset(staff):
    deck = store.save_deck(ANIMALS, "animals", owner=staff).deck
    opened = [classes.open_class(staff, deck, name) for name in "ab"]
    admit(opened[0], Learner.objects.create(user=User.objects.create_user("ana")), made_account=True)
    call_command("migrate", "practice", "0004", verbosity=0)
    call_command("migrate", verbosity=0)
    links, codes = zip(*Classroom.objects.order_by("pk").values_list("code", "short_code"), strict=True)
    assert list(links) == [each.code for each in opened] and len(set(codes)) == 2
    assert not Membership.objects.get().may_reset_password
