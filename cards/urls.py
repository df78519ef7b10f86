from django.urls import path

from cards.pages import bringing, browsing, editing, enciphering, endings

app_name = "cards"
urlpatterns = [
    path("", browsing.deck_list, name="list"),
    path("new/", bringing.new, name="new"),
    path("<slug:name>/", browsing.detail, name="detail"),
    path("<slug:name>/export.csv", browsing.export, name="export"),
    path("<slug:name>/export.zip", browsing.export_zip, name="export-zip"),
    path("<slug:name>/export.apkg", browsing.export_apkg, name="export-apkg"),
    path("<slug:name>/versions/", browsing.versions, name="versions"),
    path("<slug:name>/edit/", editing.items, name="edit"),
    path("<slug:name>/settings/", editing.settings, name="settings"),
    path("<slug:name>/import/", bringing.update, name="import"),
    path("<slug:name>/restore/", editing.restore, name="restore"),
    path("<slug:name>/find-endings/", endings.find, name="find-endings"),
    path("<slug:name>/copy/", editing.copy, name="copy"),
    path("<slug:name>/delete/", editing.delete, name="delete"),
    path("<slug:name>/encipher/", enciphering.encipher, name="encipher"),
    path("<slug:name>/key.csv", enciphering.stored_key, name="key"),
]
