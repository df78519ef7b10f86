from django.urls import path

from studies.monitor import live, participants
from studies.monitor.fitting import fit_models
from studies.monitor.replay import replay
from studies.monitor.visits import visits

app_name = "monitor"
urlpatterns = [
    path("studies/<int:pk>/live/", live.live, name="live"),
    path("studies/<int:pk>/live/counts/", live.counts, name="counts"),
    path("studies/<int:pk>/live/results/", live.results, name="results"),
    path("studies/<int:pk>/live/fit/", fit_models, name="fit"),
    path("studies/<int:pk>/participants/", participants.participants, name="participants"),
    path("studies/<int:pk>/participants/<slug:label>/", participants.participant, name="participant"),
    path("studies/<int:pk>/participants/<slug:label>/exclude/", participants.exclude, name="exclude"),
    path("studies/<int:pk>/participants/<slug:label>/include/", participants.include, name="include"),
    path("studies/<int:pk>/participants/<slug:label>/erase/", participants.erase, name="erase"),
    path("studies/<int:pk>/visits/", visits, name="visits"),
    path("replay/<int:pk>/", replay, name="replay"),
]
