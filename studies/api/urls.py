from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView

from studies.api import fits, logs, participants, results, scores, studies

app_name = "api"
urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("studies/", studies.Studies.as_view(), name="studies"),
    path("studies/<int:pk>/", studies.OneStudy.as_view(), name="study"),
    path("studies/<int:pk>/results/", results.StudyResults.as_view(), name="results"),
    path("participants/", participants.Participants.as_view(), name="participants"),
    path("participants/<slug:learner>/", participants.OneParticipant.as_view(), name="participant"),
    path("cohorts/", logs.Cohorts.as_view(), name="cohorts"),
    path("logs/", logs.Logs.as_view(), name="logs"),
    path("refusals/", logs.Refusals.as_view(), name="refusals"),
    path("exports/<slug:layout>/", logs.ExportView.as_view(), name="export"),
    path("fits/", fits.Fits.as_view(), name="fits"),
    path("fits/<int:pk>/", fits.OneFit.as_view(), name="fit"),
    path("fits/<int:pk>/retry/", fits.Retry.as_view(), name="retry-fit"),
    path("fits/<int:pk>/file/", fits.ModelFile.as_view(), name="model-file"),
    path("scores/", scores.Scores.as_view(), name="scores"),
]
