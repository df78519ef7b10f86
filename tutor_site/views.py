import shutil
from importlib.metadata import version
from typing import Any

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from jobs.health import queue_health, redis_fault
from jobs.models import QUEUES, Job
from jobs.running import DATABASE_DOWN
from students.access import UserRequest, staff_required


def home(request: HttpRequest) -> HttpResponse:
    """An account lands on Today. Staff have other work here too."""
    if request.user.is_authenticated and not request.user.is_staff:
        return redirect("practice:home")
    return render(request, "home.html", {"can_try": settings.GUEST_PRACTICE or request.user.is_staff})


def _health(fault: str) -> dict[str, Any]:
    return {
        "database": "up",
        "engine": connection.display_name,
        "redis": ("down" if fault else "up") if settings.REDIS_URL else None,
        "queues": {queue: queue_health(queue)._asdict() for queue in QUEUES},
    }


@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """200 whenever learners can answer, which takes the database but neither Redis nor a worker."""
    try:
        return JsonResponse(_health(redis_fault()))
    except DATABASE_DOWN:
        return JsonResponse({"database": "down"}, status=503)


@staff_required
def status(request: UserRequest) -> HttpResponse:
    fault = redis_fault()
    context = _health(fault) | {
        "redis_fault": fault,
        "free_bytes": shutil.disk_usage(settings.DATA_DIR).free,
        "version": version("melil"),
        "failed": Job.objects.filter(status=Job.Status.FAILED).order_by("-pk")[:20],
    }
    return render(request, "status.html", context)
