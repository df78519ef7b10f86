from django.urls import path

from studies.prolific.views import account, postings, spending, tab

app_name = "prolific"
_STUDY = "studies/<int:pk>/prolific/"
urlpatterns = [
    path("accounts/prolific/", account.token, name="token"),
    path(_STUDY, tab.show, name="study"),
    path(_STUDY + "check/", tab.check, name="check"),
    path(_STUDY + "returns/", tab.ask_for_returns, name="returns"),
    path(_STUDY + "draft/", postings.draft, name="draft"),
    path(_STUDY + "<int:posting_id>/", postings.switch, name="switch"),
    path(_STUDY + "<int:posting_id>/publish/", spending.publish, name="publish"),
    path(_STUDY + "<int:posting_id>/places/", spending.places, name="places"),
    path(_STUDY + "approve/", spending.approve, name="approve"),
    path(_STUDY + "pay/", spending.pay, name="pay"),
    path(_STUDY + "pay/<int:batch_id>/release/", spending.release, name="release"),
]
