from django.urls import path

from studies.logs import views

app_name = "logs"
urlpatterns = [
    path("", views.logs, name="list"),
    path("<int:pk>/", views.imported, name="imported"),
    path("<int:pk>/delete/", views.delete, name="delete"),
]
