"""A teacher sets homework, and reads how it went."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from cards.errors import InputError
from practice.assignments.dates import due_in_words
from practice.assignments.forms import AssignmentForm
from practice.assignments.goals import DRILL
from practice.assignments.progress import Homework, progress_on, progress_table
from practice.assignments.results import ClassResult, answers_of
from practice.assignments.setting import assignments_of, check_room_for_homework
from practice.assignments.spreadsheet import grid_csv
from practice.assignments.suggestions import Suggestions, take_up
from practice.models import Assignment
from practice.roster import seats_by_name
from practice.views.taught import facing, page_of_seats, reader_calendar, taught_class
from students.access import UserRequest

_COLUMNS = 30  # of the grid, on one page
_FEATURED = 6  # pieces of homework above it


@login_required
@never_cache
def gradebook(request: UserRequest, pk: int) -> HttpResponse:
    found, now = taught_class(request, pk), timezone.now()
    if "direction" in request.GET:  # which only the learners' report has
        return redirect(f"{reverse('practice:roster', args=[pk])}?{request.GET.urlencode()}")
    homework = [Homework(each, now) for each in assignments_of(found)]
    current = [each for each in reversed(homework) if not each.is_past][:_FEATURED]
    columns = Paginator(homework, _COLUMNS).get_page(request.GET.get("earlier"))
    page, everyone = page_of_seats(request, found), progress_table(current, list(seats_by_name(found)))
    context = {
        "classroom": found,
        "calendar": reader_calendar(request),
        "current": [ClassResult(each, [row[at] for row in everyone]) for at, each in enumerate(current)],
        "columns": columns,
        "page": page,
        "rows": list(zip(page, progress_table(list(columns), list(page)), strict=True)),
    }
    return render(request, "practice/class.html", context)


@login_required
@never_cache
@require_safe
def spreadsheet(request: UserRequest, pk: int) -> HttpResponse:
    found, now = taught_class(request, pk), timezone.now()
    homework = [Homework(each, now) for each in reversed(assignments_of(found))]
    content = grid_csv(homework, list(seats_by_name(found)), reader_calendar(request))
    name = f"{slugify(str(found), allow_unicode=True)[:60] or 'class'}-homework.csv"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, content_type="text/csv; charset=utf-8", headers=headers)


@login_required
@never_cache
def edit(request: UserRequest, pk: int, number: int | None = None) -> HttpResponse:
    """Sets new homework, or changes some. With `preview` in its address it only shows what the form says."""
    found = taught_class(request, pk)
    if number is not None:
        assignment = get_object_or_404(found.assignments, pk=number)
    else:
        check_room_for_homework(found)
        name = request.POST.get("deck") or request.GET.get("deck") or found.listed_decks[-1].name
        if not (stored := next((deck for deck in found.listed_decks if deck.name == name), None)):
            raise InputError("That deck is not in this class. Add it under Manage first.")
        assignment = Assignment(classroom=found, deck=stored)
    calendar, now = reader_calendar(request), timezone.now()
    is_preview = request.method != "POST" and "preview" in request.GET
    form = AssignmentForm(assignment, calendar, now, request.GET if is_preview else request.POST or None)
    if is_preview:
        return render(request, "practice/teaching/_preview.html", {"preview": form.preview()})
    if form.is_valid():
        form.save()
        due = due_in_words(assignment, calendar.zone, now)
        messages.success(request, f"“{assignment}” is {'saved' if number else 'set'}, and due {due}.")
        return redirect(assignment if number else found)
    context = {"classroom": found, "assignment": assignment, "form": form, "preview": form.preview()}
    return render(request, "practice/teaching/edit.html", context | {"back": assignment if number else found})


@login_required
@require_POST
def delete(request: UserRequest, pk: int, number: int) -> HttpResponse:
    found = taught_class(request, pk)
    get_object_or_404(found.assignments, pk=number).delete()
    messages.success(request, "The homework is deleted. Its answers stay in each learner’s record.")
    return redirect(found)


@login_required
@never_cache
@require_safe
def assignment(request: UserRequest, pk: int, number: int) -> HttpResponse:
    found = taught_class(request, pk)
    homework = Homework(get_object_or_404(found.assignments, pk=number), timezone.now())
    cells = [cell for [cell] in progress_table([homework], list(seats_by_name(found)))]
    context = {"classroom": found, "homework": homework, "result": ClassResult(homework, cells)}
    return render(
        request, "practice/teaching/assignment.html", context | {"calendar": reader_calendar(request)}
    )


@login_required
@never_cache
@require_safe
def answers(request: UserRequest, pk: int, number: int, seat: int) -> HttpResponse:
    found = taught_class(request, pk)
    progress = progress_on(
        get_object_or_404(found.assignments, pk=number),
        get_object_or_404(seats_by_name(found), pk=seat),
        timezone.now(),
    )
    context = {
        "classroom": found,
        "homework": progress.homework,
        "cell": progress,
        "rows": answers_of(progress),
    }
    return render(request, "practice/teaching/answers.html", context | {"calendar": reader_calendar(request)})


@login_required
@never_cache
def suggested(request: UserRequest, pk: int) -> HttpResponse:
    """Apart from the pages that show it, since it reads all of the class's answers."""
    found, now = taught_class(request, pk), timezone.now()
    context = facing(request.POST or request.GET, found)
    ideas = Suggestions(found, context["stored"], context["direction"], now)
    if request.method != "POST":
        context |= {"drill": ideas.drill(), "test": ideas.test()}
        return render(request, "practice/teaching/_suggested.html", context)
    chosen = ideas.drill(request.POST.get("title", "")) if request.POST.get("kind") == DRILL else ideas.test()
    if chosen.assignment is None:
        messages.warning(request, f"Nothing was set. {chosen.reason}")
        return redirect(found)
    made = take_up(chosen, calendar := reader_calendar(request), now)
    messages.success(request, f"“{made}” is set, and due {due_in_words(made, calendar.zone, now)}.")
    return redirect(made)
