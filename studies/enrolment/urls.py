from django.urls import path

from studies.enrolment import views

app_name = "join"
urlpatterns = [
    path("withdrawn/", views.erased, name="erased"),
    path("you/<slug:token>/", views.page, name="page"),
    path("you/<slug:token>/withdraw/", views.withdraw, name="withdraw"),
    path("test/<slug:token>/", views.visit, name="visit"),
    path("<slug:code>/", views.arrive, name="arrive"),
]
