from django.urls import path

from studies.logs import views

app_name = "logs"
urlpatterns = [
    path("", views.logs, name="list"),
    path("table/", views.table, name="table"),
    path("<int:pk>/", views.imported, name="imported"),
    path("<int:pk>/delete/", views.delete, name="delete"),
]
