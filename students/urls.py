from django.urls import path

from students import job_views
from students.api import acting
from students.api import play as api
from students.sessions import amending, media, mending, views
from students.sessions.acting import ACTIONS

app_name = "students"
urlpatterns = [
    path("play/<slug:token>/", views.play, name="play"),
    path("play/<slug:token>/media/<name>", media.session_file, name="media"),
    path("play/<slug:token>/amend/<int:step>/", amending.amend_step, name="amend"),
    *(
        path(f"play/<slug:token>/{action}/<int:step>/", amending.act_on_step, {"action": action}, name=action)
        for action in ACTIONS
    ),
    path("play/<slug:token>/edit/<str:item>/", mending.mend, name="mend"),
    path("play/", views.start, name="start"),
    path("api/v1/sessions/", api.Sessions.as_view(), name="api-sessions"),
    path("api/v1/sessions/<slug:token>/", api.SessionState.as_view(), name="api-session"),
    path("api/v1/sessions/<slug:token>/answers/", api.Answers.as_view(), name="api-answers"),
    path("api/v1/sessions/<slug:token>/undo/", acting.Undo.as_view(), name="api-undo"),
    path("api/v1/sessions/<slug:token>/know/", acting.Know.as_view(), name="api-know"),
    path("api/v1/sessions/<slug:token>/suspend/", acting.Suspend.as_view(), name="api-suspend"),
    path("api/v1/sessions/<slug:token>/corrections/", acting.Corrections.as_view(), name="api-corrections"),
    path("api/v1/sessions/<slug:token>/edits/", acting.Edits.as_view(), name="api-edits"),
    path("jobs/<int:job_id>/", job_views.job_progress, name="job"),
    path("jobs/<int:job_id>/retry/", job_views.retry_job, name="retry-job"),
]
