"""The page's form for another tool's table."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.models import User

from cards.models import DeckVersion
from students.logs.foreign.converting import Conversion
from students.logs.foreign.mapping import ROLES, SORTS, UNITS, Choices, ColumnMap
from students.logs.foreign.storing import store_table
from students.logs.foreign.tables import File, Source, read_source
from students.logs.forms import LARGEST_UPLOAD_MB, ImportForm
from students.logs.importing import ImportedLog

NONE = "-"  # in place of a guess


class FilesInput(forms.FileInput):
    """Takes several files."""

    allow_multiple_selected = True


class FilesField(forms.FileField):
    """Gives a list of files."""

    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [super(FilesField, self).clean(each, initial) for each in data or [None]]


class TableForm(ImportForm):
    """Files to import by their columns. A field that is left empty is guessed.

    Attributes:
        source, columns: Once `read` has got so far.
    """

    file = FilesField(
        label="Files",
        error_messages={"required": "Choose one or more files."},
        help_text=f"CSV, or jsPsych's JSON. One for everyone or one a person, up to {LARGEST_UPLOAD_MB} MB "
        f"and {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files in all.",
    )
    rt_unit = forms.ChoiceField(
        label="Unit of response times", choices={"": "Not known", **UNITS}, required=False
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        self.source: Source | None = None
        self.columns: ColumnMap | None = None
        self.fields["deck"].empty_label = "Make one from the table"  # type: ignore[attr-defined]
        self.fields["name"].help_text = "Empty: the first file's."
        for role, label in ROLES.items():
            self.fields[role] = forms.CharField(label=label, required=False, widget=forms.Select)
        for sort, label in SORTS.items():
            self.fields[sort] = forms.CharField(label=label, required=False, max_length=1000)

    @property
    def roles(self) -> list[forms.BoundField]:
        return [self[name] for name in (*ROLES, "rt_unit")]

    @property
    def sorts(self) -> list[forms.BoundField]:
        return [self[name] for name in SORTS]

    def clean_file(self) -> Any:
        if sum(file.size for file in self.cleaned_data["file"]) > LARGEST_UPLOAD_MB * 2**20:
            raise forms.ValidationError(f"This is over {LARGEST_UPLOAD_MB} MB. Import it in parts.")
        return self.cleaned_data["file"]

    def read(self) -> Conversion:
        said: dict[str, Any] = {
            name: "" if value == NONE else value for name, value in self.cleaned_data.items() if value
        }
        self.source = read_source(
            [File(each.name, each.file) for each in said["file"]], said.get("encoding", "")
        )
        # A column that was chosen for the last file may not be in this one.
        columns = {role: said[role] for role in ROLES if said.get(role) in ("", *self.source.columns)}
        self.columns = ColumnMap(self.source, Choices(columns))
        self._offer(self.source, self.columns, columns)
        rows = {sort: said[sort] for sort in SORTS if sort in said}
        chosen = ColumnMap(self.source, Choices(columns, rows, said.get("rt_unit", "")))
        deck = said["deck"].latest if "deck" in said else None
        return Conversion(self.source, chosen, deck, settings.SECRET_KEY, said.get("name", ""))

    def save(self) -> ImportedLog:
        deck, name, prefix = (self.cleaned_data[each] for each in ("deck", "name", "prefix"))
        version: DeckVersion | None = deck and deck.current
        return store_table(self.read(), version, user=self.user, title=name, prefix=prefix)

    def _offer(self, source: Source, found: ColumnMap, chosen: dict[str, str]) -> None:
        """The empty choice of each field says what it comes to."""
        for role in ROLES:
            guess = "Guess" if role in chosen else " or ".join(found.columns[role]) or "(none found)"
            others = [(each, each) for each in source.columns]
            self.fields[role].widget.choices = [("", guess), (NONE, "(none)"), *others]
        self.fields["rt_unit"].widget.choices = [("", UNITS.get(found.rt_unit, "Not known")), *UNITS.items()]
        for sort in SORTS:
            self.fields[sort].widget.attrs["placeholder"] = str(found.rows.get(sort, ""))
