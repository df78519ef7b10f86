from django.urls import path

from studies.pages import bonuses, building, design, overview, rehearsing, sample

app_name = "studies"
urlpatterns = [
    path("", overview.index, name="list"),
    path("new/", overview.new, name="new"),
    path("<int:pk>/", overview.detail, name="detail"),
    path("<int:pk>/copy/", overview.copy, name="copy"),
    path("<int:pk>/rehearse/", rehearsing.rehearse, name="rehearse"),
    path("<int:pk>/status/", overview.switch, name="switch"),
    path("<int:pk>/quotas/", overview.quotas, name="quotas"),
    path("<int:pk>/share/", overview.share, name="share"),
    path("<int:pk>/delete/", overview.delete, name="delete"),
    path("<int:pk>/design/", design.show, name="design"),
    path("<int:pk>/design.toml", design.download, name="download"),
    path("<int:pk>/upload/", design.upload, name="upload"),
    path("<int:pk>/design/<slug:key>/", design.edit, name="edit"),
    path("<int:pk>/outline/arrange/", building.arrange, name="arrange"),
    path("<int:pk>/outline/undo/", building.undo, name="undo"),
    path("<int:pk>/outline/faults/", building.show_faults, name="faults"),
    path("<int:pk>/outline/sample/", sample.show, name="sample"),
    path("<int:pk>/outline/preview/", sample.preview, name="preview"),
    path("<int:pk>/outline/<slug:key>/", building.edit_part, name="part"),
    path("<int:pk>/bonuses/", bonuses.show, name="payments"),
    path("<int:pk>/bonuses/<int:batch_id>/", bonuses.download, name="payment-file"),
    path("<int:pk>/bonuses/<int:batch_id>/cancel/", bonuses.cancel, name="cancel-batch"),
]
