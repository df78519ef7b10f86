from django.urls import path

from studies.reporting import planning, rescoring, views

app_name = "reporting"
urlpatterns = [
    path("studies/<int:pk>/results/", views.results, name="results"),
    path("studies/<int:pk>/results/<slug:name>.svg", views.figure, name="figure"),
    path("studies/<int:pk>/results/table-3/", views.fit_table, name="fit-table"),
    path("studies/<int:pk>/results/rescore/", rescoring.rescore, name="rescore"),
    path("studies/<int:pk>/results/methods/", views.texts, name="texts"),
    path("studies/<int:pk>/analysis/", planning.edit, name="analysis"),
]
