from django.urls import path

from practice.views import (
    account,
    course,
    imports,
    learning,
    letting_in,
    membership,
    suspended,
    teaching,
    today,
)

app_name = "practice"
urlpatterns = [
    path("", learning.home, name="home"),
    path("today/", today.start, name="today"),
    path("settings/", today.settings, name="settings"),
    path("decks/<slug:name>/today/", today.choose, name="today-choice"),
    path("decks/<slug:name>/", course.course, name="course"),
    path("decks/<slug:name>/start/", course.start, name="start"),
    path("decks/<slug:name>/parts/", course.parts, name="parts"),
    path("decks/<slug:name>/target/", learning.target, name="target"),
    path("decks/<slug:name>/suspended/", suspended.suspended, name="suspended"),
    path("imports/<int:job_id>/", imports.import_job, name="import"),
    path("sign-up/", account.sign_up, name="sign-up"),
    path("guest-progress/", account.guest_progress, name="guest-progress"),
    path("data/", account.data, name="data"),
    path("data/download/", account.download, name="download"),
    path("join/<slug:code>/", membership.join, name="join"),
    path("classes/", teaching.classes, name="classes"),
    path("classes/<int:pk>/", teaching.classroom, name="class"),
    path("classes/<int:pk>/leave/", membership.leave, name="leave"),
    path("classes/<int:pk>/new-link/", letting_in.new_link, name="new-link"),
    path("classes/<int:pk>/joining/", letting_in.set_open, name="set-open"),
    path("classes/<int:pk>/poster/", letting_in.poster, name="poster"),
    path("classes/<int:pk>/close/", teaching.close, name="close"),
    path("classes/<int:pk>/learners/<int:seat>/", teaching.pupil, name="pupil"),
    path("classes/<int:pk>/learners/<int:seat>/remove/", teaching.remove, name="remove"),
]
