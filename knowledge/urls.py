from django.urls import path

from knowledge.views import fitting, learners

app_name = "knowledge"
urlpatterns = [
    path("", fitting.fit_list, name="list"),
    path("<int:pk>/", fitting.fit_page, name="fit"),
    path("<int:pk>/progress/", fitting.fit_progress, name="progress"),
    path("<int:pk>/retry/", fitting.retry, name="retry"),
    path("<int:pk>/cancel/", fitting.cancel, name="cancel"),
    path("<int:pk>/report/", fitting.report, name="report"),
    path("<int:pk>/file/", fitting.model_file, name="file"),
    path("refits/<int:pk>/", fitting.refit_page, name="refit"),
    path("groups/<int:pk>/", learners.cohort_page, name="cohort"),
    path("sessions/<int:pk>/", learners.session_page, name="session"),
]
