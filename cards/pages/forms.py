import io
from dataclasses import fields
from pathlib import PurePath
from typing import IO, Any

from django import forms

from cards.importing import Choices
from cards.importing.items import fault, split_answers, split_tags
from cards.importing.markup import tidy
from cards.item import Item
from cards.store import LANGUAGE_CODE, MAX_TITLE

_ENCODINGS = [
    ("", "UTF-8"),
    ("utf-16", "UTF-16 (Excel's Unicode text)"),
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


def _guessed(label: str, suggestions: str = "", **options: Any) -> forms.CharField:
    attrs = {
        "placeholder": "Automatic",
        "autocomplete": "off",
        "autocapitalize": "off",
        "list": suggestions or False,
    }
    return forms.CharField(
        label=label, required=False, max_length=200, widget=forms.TextInput(attrs), **options
    )


class BringForm(forms.Form):
    """A file or pasted text, and the `Choices` for reading it."""

    file = forms.FileField(
        required=False,
        allow_empty_file=True,
        help_text="CSV, TSV, xlsx, Anki (.apkg or text), Quizlet text, UniMorph, or a conjugation table.",
    )
    text = forms.CharField(
        label="Or paste the cards",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 5, "placeholder": "gato, cat\nperro, dog", "spellcheck": "false"}),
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
        label="Split answers at", required=False, max_length=10, help_text="Such as / or ;"
    )
    title = forms.CharField(required=False, max_length=MAX_TITLE)
    replace = forms.BooleanField(label="Remove the deck's other items", required=False)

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

    def deck_title(self) -> str:
        file = self.cleaned_data["file"]
        return tidy(self.cleaned_data["title"] or (PurePath(file.name).stem if file else "")) or "My cards"


def _cell(label: str, **options: Any) -> forms.CharField:
    attrs = {"dir": "auto", "autocapitalize": "off", "autocomplete": "off", "translate": "no"}
    return forms.CharField(label=label, required=False, widget=forms.TextInput(attrs), **options)


class ItemForm(forms.Form):
    """One row of the deck editor."""

    prompt = _cell("Prompt")
    answer = _cell("Answers")
    lemma = _cell("Lemma")
    tags = _cell("Tags")
    definition = _cell("Definition")
    high_context = _cell("Telling sentence")
    low_context = _cell("Vague sentence")
    quiz = forms.BooleanField(label="Quiz only", required=False)
    remove = forms.BooleanField(required=False)

    def clean(self) -> None:
        if not self.errors and (item := self.item()) and (cause := fault(item)):
            raise forms.ValidationError(f"This item has {cause}.")

    def item(self) -> Item | None:
        """None for a row that is removed or empty."""
        texts = {name: tidy(value) for name, value in self.cleaned_data.items() if isinstance(value, str)}
        if self.cleaned_data["remove"] or not any(texts.values()):
            return None
        answers, tags = split_answers(texts.pop("answer")), split_tags(texts.pop("tags"))
        return Item(answers=answers, tags=tags, quiz=self.cleaned_data["quiz"], **texts)


def _language(side: str) -> forms.RegexField:
    return forms.RegexField(
        LANGUAGE_CODE,
        label=f"Language of the {side}",
        required=False,
        strip=True,
        help_text="A code such as es, ja or pt-BR. It picks the right letter shapes and screen-reader voice.",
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
