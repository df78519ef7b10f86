from django.urls import path

from synonyms.views import curves, learner, refits, review

app_name = "synonyms"
urlpatterns = [
    path("", curves.show, name="curves"),
    path("review/", review.review, name="review"),
    path("review/<int:event_id>/", review.correct, name="correct"),
    path("models/", refits.overview, name="models"),
    path("models/choose/", refits.choose, name="choose"),
    path("models/fetch/", refits.fetch, name="fetch"),
    path("models/rescore/", refits.rescore, name="rescore"),
    path("models/<int:refit_id>/", refits.detail, name="refit"),
    path("models/<int:refit_id>/download/", refits.download, name="download"),
    path("play/<slug:token>/feedback/<int:step>/", learner.feedback, name="feedback"),
    path("play/<slug:token>/dispute/<int:step>/", learner.dispute, name="dispute"),
    path("play/<slug:token>/hint/<int:step>/", learner.hint, name="hint"),
    path("play/<slug:token>/progress/", learner.progress, name="progress"),
]
