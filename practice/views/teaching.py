"""A teacher's side of a class, but for its homework. Any account may teach."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Case, Count, F, Q, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cards.store import readable_decks
from practice.assignments.progress import Homework, progress_table
from practice.assignments.setting import assignments_of
from practice.classes import add_deck, close_class, leave, open_class, remove_deck, taught_by
from practice.forms import AddDeckForm, ClassForm
from practice.models import Classroom
from practice.own_word import own_word
from practice.roster import PupilCourse, standings
from practice.views.taught import facing, page_of_seats, reader_calendar, taught_class
from students.access import UserRequest

_LATEST_SITTINGS = 30


@login_required
def classes(request: UserRequest) -> HttpResponse:
    form = ClassForm(request.user, request.POST or None, initial={"deck": request.GET.get("deck")})
    if form.is_valid():
        return redirect(open_class(request.user, form.cleaned_data["deck"], form.cleaned_data["name"]))
    classrooms = taught_by(request.user).prefetch_related("class_decks__deck")
    context = {
        "form": form if readable_decks(request.user).exists() else None,
        "classrooms": classrooms.annotate(size=Count("memberships")).order_by("-pk"),
    }
    return render(request, "practice/classes.html", context)


@login_required
@never_cache
def learners(request: UserRequest, pk: int) -> HttpResponse:
    found = taught_class(request, pk)
    context = facing(request.GET, found) | {"page": (page := page_of_seats(request, found))}
    context["standings"] = standings(
        found, context["stored"], list(page), context["direction"], timezone.now()
    )
    return render(request, "practice/teaching/roster.html", context)


@login_required
@never_cache
def hard(request: UserRequest, pk: int) -> HttpResponse:
    return render(request, "practice/teaching/hard.html", facing(request.GET, taught_class(request, pk)))


@login_required
@never_cache
def pupil(request: UserRequest, pk: int, seat: int) -> HttpResponse:
    found, now = taught_class(request, pk), timezone.now()
    membership = get_object_or_404(found.memberships.select_related("learner__user"), pk=seat)
    context = facing(request.GET, found, membership.learner) | {"seat": membership}
    sessions = context["sessions"]
    context["course"] = PupilCourse(
        membership.learner, context["stored"], context["direction"], now, sessions
    )
    listed = sessions.defer("state", "plan", "protocol").annotate(title=_homework_title(found))
    context["sittings"] = listed.order_by("-active_at")[:_LATEST_SITTINGS]
    [context["cells"]] = progress_table([Homework(each, now) for each in assignments_of(found)], [membership])
    context["own_word"] = own_word(sessions).get(membership.learner_id)
    return render(request, "practice/pupil.html", context | {"calendar": reader_calendar(request)})


def _homework_title(classroom: Classroom) -> Case:
    """What another class has set is not this one's to know."""
    return Case(When(homework__assignment__classroom=classroom, then="homework__assignment__title"))


@login_required
@never_cache
def manage(request: UserRequest, pk: int) -> HttpResponse:
    found = taught_class(request, pk)
    form = AddDeckForm(request.user, found, request.POST or None)
    if form.is_valid():
        add_deck(found, deck := form.cleaned_data["deck"])
        messages.success(
            request, f"Your learners can now practise {deck.title}, and you can set homework on it."
        )
        return redirect("practice:manage-class", pk)
    decks = found.class_decks.select_related("deck__current").defer("deck__current__content")
    own = Q(classroom__assignments__deck=F("deck"))
    listed = decks.annotate(homework=Count("classroom__assignments", filter=own)).order_by("pk")
    return render(
        request, "practice/teaching/manage.html", {"classroom": found, "form": form, "decks": listed}
    )


@login_required
@require_POST
def drop_deck(request: UserRequest, pk: int, name: str) -> HttpResponse:
    found = taught_class(request, pk)
    remove_deck(found, deck := get_object_or_404(found.decks, name=name))
    messages.success(
        request, f"{deck.title} is out of this class. Your learners keep their own records of it."
    )
    return redirect("practice:manage-class", pk)


@login_required
@require_POST
def remove(request: UserRequest, pk: int, seat: int) -> HttpResponse:
    found = taught_class(request, pk)
    leave(found, get_object_or_404(found.memberships, pk=seat).learner)
    messages.success(request, "The learner was removed. To keep them out, close joining under Manage.")
    return redirect("practice:roster", pk)


@login_required
@require_POST
def close(request: UserRequest, pk: int) -> HttpResponse:
    close_class(taught_class(request, pk))
    messages.success(request, "The class is closed. Its learners keep their own records.")
    return redirect("practice:classes")
