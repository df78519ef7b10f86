from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from cards.errors import InputError
from cards.models import StoredDeck
from cards.store import usable_decks
from students.logs.files import read_sittings
from students.logs.foreign.tables import File, tool_of
from students.logs.importing import ImportedLog, store_log

LARGEST_UPLOAD_MB = 25  # chosen by judgement
ENCODINGS = [
    ("", "Unicode"),
    ("cp1252", "cp1252 (Excel’s plain CSV)"),
    ("utf-16", "UTF-16 with no byte-order mark"),
]


class ImportForm(forms.Form):
    """A log file to store, and how to read and name it."""

    file = forms.FileField(
        label="Log file",
        help_text=f"The log CSV, or the layout of the paper's authors. Up to {LARGEST_UPLOAD_MB} MB.",
    )
    deck = forms.ModelChoiceField(
        StoredDeck.objects.none(),
        to_field_name="name",
        required=False,
        empty_label="The one that the log names",
    )
    encoding = forms.ChoiceField(choices=ENCODINGS, required=False)
    name = forms.CharField(max_length=200, required=False, help_text="Empty: the study's, or the file's.")
    prefix = forms.CharField(  # type: ignore[assignment]  # Django keeps fields apart from its own `prefix`
        label="Prefix for learner ids",
        max_length=50,
        required=False,
        help_text="Only if an earlier import used the same ids for other people.",
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        self.fields["deck"].queryset = usable_decks(user)  # type: ignore[attr-defined]

    def clean_file(self) -> UploadedFile:
        file: UploadedFile = self.cleaned_data["file"]
        if (file.size or 0) > LARGEST_UPLOAD_MB * 2**20:
            raise forms.ValidationError(
                f"This is over {LARGEST_UPLOAD_MB} MB. Split it by learner, and import each part."
            )
        return file

    def save(self) -> ImportedLog:
        file, deck, name, prefix = (self.cleaned_data[each] for each in ("file", "deck", "name", "prefix"))
        if tool := tool_of(File(file.name, file.file), self.cleaned_data["encoding"]):
            advice = "Use “Import a table from another tool”, on the Logs page, to check its columns first."
            raise InputError(f"{file.name} was written by {tool.title}. {advice}")
        file.seek(0)
        sittings, warnings = read_sittings(
            file.file, file.name, settings.SECRET_KEY, self.cleaned_data["encoding"]
        )
        decks = [deck.current] if deck else []
        imported = store_log(sittings, file.name, user=self.user, decks=decks, title=name, prefix=prefix)
        imported.warnings[:0] = warnings
        return imported
