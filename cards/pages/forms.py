import io
from dataclasses import fields, replace
from pathlib import PurePath
from typing import IO, Any

from django import forms

from cards.deck import Deck
from cards.importing import Choices
from cards.importing.languages import NAME_OF
from cards.importing.markup import tidy
from cards.store import LANGUAGE_CODE, MAX_TITLE

# A phone would capitalise foreign words, and correct them to English ones.
AS_TYPED = {"autocapitalize": "off", "autocorrect": "off", "spellcheck": "false"}
_ENCODINGS = [
    ("", "Unicode"),
    ("utf-16", "UTF-16 with no byte-order mark"),
    ("cp1252", "Western European (cp1252)"),
    ("mac_roman", "Western European (old Mac)"),
    ("cp1250", "Central European (cp1250)"),
    ("cp1251", "Cyrillic (cp1251)"),
    ("koi8_r", "Cyrillic (KOI8-R)"),
    ("cp1253", "Greek (cp1253)"),
    ("cp1254", "Turkish (cp1254)"),
    ("cp1255", "Hebrew (cp1255)"),
    ("cp1256", "Arabic (cp1256)"),
    ("cp1257", "Baltic (cp1257)"),
    ("cp1258", "Vietnamese (cp1258)"),
    ("cp874", "Thai (cp874)"),
    ("cp932", "Japanese (Shift JIS)"),
    ("euc_jp", "Japanese (EUC-JP)"),
    ("gb18030", "Simplified Chinese (GB)"),
    ("big5", "Traditional Chinese (Big5)"),
    ("cp949", "Korean (EUC-KR)"),
]
_LANGUAGES = sorted(NAME_OF.items(), key=lambda language: language[1])


def _guessed(label: str, suggestions: str = "", **options: Any) -> forms.CharField:
    attrs = {"placeholder": "Automatic", "autocomplete": "off", "list": suggestions or False, **AS_TYPED}
    return forms.CharField(
        label=label, required=False, max_length=200, widget=forms.TextInput(attrs), **options
    )


class BringForm(forms.Form):
    """A file or pasted text, and the `Choices` for reading it."""

    file = forms.FileField(
        required=False,
        allow_empty_file=True,
        help_text="A spreadsheet, CSV, Anki or Quizlet file, or a zip of a table, pictures and sounds.",
    )
    text = forms.CharField(
        label="Or paste the cards",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 5, "placeholder": "gato, cat\nperro, dog", **AS_TYPED}),
    )
    prompt = _guessed("Prompt column", "columns")
    answer = _guessed("Answer column", "columns")
    separator = _guessed("Separator", "separators", strip=False)
    encoding = forms.ChoiceField(required=False, choices=_ENCODINGS)
    header = forms.ChoiceField(
        label="Header row", required=False, choices=[("", "Automatic"), ("yes", "Yes"), ("no", "None")]
    )
    sheet = _guessed("Workbook sheet")
    row_separator = _guessed("Between cards", strip=False)
    alternatives = forms.CharField(
        label="Split answers at", required=False, max_length=10, help_text="Such as | or ;"
    )
    html = forms.ChoiceField(
        label="HTML tags", required=False, choices=[("", "Automatic"), ("yes", "Markup"), ("no", "Text")]
    )
    join_lines = forms.ChoiceField(
        label="Lines with no separator",
        required=False,
        choices=[("", "Skip"), ("yes", "Join to the card above")],
    )
    prompt_language = forms.ChoiceField(label="Prompts are in", required=False, choices=_LANGUAGES)
    answer_language = forms.ChoiceField(label="Answers are in", required=False, choices=_LANGUAGES)
    title = forms.CharField(required=False, max_length=MAX_TITLE)
    find_endings = forms.BooleanField(
        label="Find stems and endings",
        required=False,
        help_text="These look like forms of words. Melil can then say which part of an answer was wrong.",
    )
    replace = forms.BooleanField(label="Remove the deck's other items", required=False)
    history = forms.BooleanField(required=False)

    def clean(self) -> None:
        if self.cleaned_data.get("file") is not None and self.cleaned_data.get("text", "").strip():
            raise forms.ValidationError("There is both a file and pasted text. Remove one of them.")
        if not (self.errors or self.cleaned_data["file"] is not None or self.cleaned_data["text"].strip()):
            raise forms.ValidationError("Choose a file, or paste some cards.")

    def source(self) -> tuple[str, IO[bytes], Choices]:
        """A name for messages, the bytes, and how to read them."""
        chosen = {choice.name: self.cleaned_data[choice.name] for choice in fields(Choices)}
        if (file := self.cleaned_data["file"]) is not None:
            return file.name, file.file, Choices(**chosen)
        pasted = io.BytesIO(self.cleaned_data["text"].encode())
        return "The pasted text", pasted, Choices(**chosen | {"encoding": ""})

    def deck_title(self, own: str) -> str:
        file = self.cleaned_data["file"]
        return (
            tidy(self.cleaned_data["title"] or own or (PurePath(file.name).stem if file else ""))
            or "My cards"
        )

    def with_languages(self, deck: Deck) -> Deck:
        """Those that were chosen. Each field then offers the deck's own as its first choice."""
        for name in "prompt_language", "answer_language":
            code = getattr(deck, name)
            self.fields[name].widget.choices = [("", NAME_OF.get(code, code) or "Not known"), *_LANGUAGES]
            deck = replace(deck, **{name: self.cleaned_data[name] or code})
        return deck


def _language(side: str) -> forms.RegexField:
    return forms.RegexField(
        LANGUAGE_CODE,
        label=f"Language of the {side}",
        required=False,
        strip=True,
        widget=forms.TextInput(AS_TYPED),
        help_text="A code such as es, ja or pt-BR. Grading, speech and letter shapes follow it.",
        error_messages={"invalid": "Write a language code, such as es or pt-BR."},
    )


class DeckSettingsForm(forms.Form):
    title = forms.CharField(max_length=MAX_TITLE)
    prompt_language = _language("prompts")
    answer_language = _language("answers")
    forgive_accents = forms.BooleanField(label="Accept typed answers with wrong accents", required=False)
    public = forms.BooleanField(
        label="Public",
        required=False,
        help_text="Every experimenter can use it, and so can every visitor while guest practice is on.",
    )


class CipherForm(forms.Form):
    side = forms.ChoiceField(
        label="Encipher", required=False, choices=[("prompt", "The prompts"), ("answer", "The answers")]
    )
    seed = forms.CharField(
        required=False, max_length=100, help_text="Any number or word. The same seed gives the same key."
    )
    key = forms.CharField(
        label="Or a key of your own",
        required=False,
        max_length=2000,
        help_text="Pairs such as a=i, c=k. Other letters stay as they are. A key overrules the seed.",
        widget=forms.Textarea({"rows": 2, "spellcheck": "false", "autocapitalize": "off"}),
    )
