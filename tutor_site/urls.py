from django.urls import include, path

from tutor_site import media, views
from tutor_site.accounts.codes import enter_code

urlpatterns = [
    path("", include("students.urls")),  # first, since nearly every request is an answer
    path("", views.home, name="home"),
    path("healthz", views.healthz, name="healthz"),
    path("code/", enter_code, name="code"),
    path("join/", include("studies.enrolment.urls")),
    path("studies/", include("studies.urls")),
    path("", include("studies.monitor.urls")),
    path("", include("studies.power.urls")),
    path("", include("studies.prolific.urls")),
    path("", include("studies.reporting.urls")),
    path("learn/", include("practice.urls")),
    path("decks/", include("cards.urls")),
    path("media/<name>", media.deck_file, name="media"),
    path("logs/", include("studies.logs.urls")),
    path("", include("studies.exports.urls")),
    path("api/v1/", include("studies.api.urls")),
    path("models/", include("knowledge.urls")),
    path("synonyms/", include("synonyms.urls")),
    path("status/", views.status, name="status"),
    path("accounts/", include("tutor_site.accounts.urls")),
]
handler404 = "studies.api.base.not_found"
