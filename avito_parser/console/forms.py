"""The forms of an upload, and of the options of a list or a batch."""

from pathlib import Path
from typing import Any, Self

from django import forms
from django.urls import reverse_lazy
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.lists import list_named
from avito_parser.articles.models import MOST_CARDS, USUAL_PHOTO_LIMIT, Batch, Condition, PartList
from avito_parser.batches import repeats
from avito_parser.batches.remeasuring import Subject, is_of_ids
from avito_parser.common.errors import OperatorError
from avito_parser.common.schedules import REPEAT_DAYS
from avito_parser.common.tables.reading import ENCODINGS, check_size, recode
from avito_parser.common.text import one_line
from avito_parser.console.model_fields import form_field
from avito_parser.console.subjects import repeat_days_of
from avito_parser.parsing.addresses import search_path_of

# The htmx attributes of a field whose change draws the preview again.
_LOOK_AGAIN = {
    "hx-vals": '{"look_again": 1}',
    "hx-target": "#preview",
    "hx-select": "#preview",
    "hx-swap": "outerHTML",
    "hx-sync": "closest form:replace",
}


def repeat_field() -> forms.TypedChoiceField:
    periods = [_("every day"), _("every 3 days"), _("every week"), _("every 2 weeks")]
    choices = [("", _("never")), *zip(REPEAT_DAYS, periods, strict=True)]
    return forms.TypedChoiceField(label=_("Repeat"), coerce=int, empty_value=None, required=False, choices=choices)


class SourceForm(forms.Form):
    """A file, or pasted text."""

    file = forms.FileField(label=_("A file: xlsx, xls, ods, csv, txt, xml or zip"), required=False)
    encoding = forms.ChoiceField(
        label=_("The file's encoding"),
        required=False,
        choices=[("", _("detect it")), *((name, name) for name in ENCODINGS)],
    )
    text = forms.CharField(
        label=_("Or paste them here, one on a line"), required=False, strip=False, widget=forms.Textarea({"rows": 7})
    )

    # The encoding that `read` took the file to have, if that is worth telling.
    read_as = ""

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        has_file = bool(self.cleaned_data["file"])
        has_text = bool(self.cleaned_data["text"].strip())
        if has_file == has_text:
            raise forms.ValidationError(_("Choose a file or paste a list: one of the two."))
        return self.cleaned_data

    def name(self) -> str:
        """A name for what is uploaded: the file's, or the time."""
        file = self.cleaned_data["file"]
        if file:
            return one_line(Path(file.name).stem)
        return f"{timezone.localtime():%d.%m.%Y %H:%M}"

    def read(self) -> bytes:
        file = self.cleaned_data["file"]
        if not file:
            return self.cleaned_data["text"].encode()
        check_size(file.size)
        data, self.read_as = recode(file.read(), self.cleaned_data["encoding"])
        return data


class BatchSourceForm(SourceForm):
    ids = forms.BooleanField(label=_("These are listing ids or links, not part numbers"), required=False)
    into = forms.ModelChoiceField(PartList.objects.all(), required=False, widget=forms.HiddenInput)


class PlanForm(forms.Form):
    """What can still be changed after a batch is queued."""

    name = form_field(PartList, "name", label=_("Name"))
    priority = form_field(PartList, "priority", label=_("Priority: a higher one goes first"))
    # For listing ids. A list has a watch instead.
    repeat_days = repeat_field()
    ai_budget = form_field(PartList, "ai_budget")
    photos = forms.BooleanField(label=_("Let the AI check the cheapest offers' photos"), required=False)

    @classmethod
    def values_of(cls, subject: Subject) -> dict[str, Any]:
        """What its fields hold for this list or batch, but for the name. Those that are empty are left out."""
        values = {
            **subject.options,
            "repeat_days": repeat_days_of(subject),
            "photos": subject.photo_limit > 0,
            "cards": _cards_choice(subject),
            "cheapest": subject.card_limit or None,
            "search_url": subject.search_path,
        }
        return {name: value for name, value in values.items() if value is not None and name in cls.base_fields}

    def set_repeat(self, batch: Batch) -> None:
        """Sets how often a batch of listing ids repeats. A repeat that stays keeps its next run."""
        if is_of_ids(batch) and self.cleaned_data["repeat_days"] != repeats.repeat_days(batch):
            repeats.set_repeat(batch, self.cleaned_data["repeat_days"])

    def ai_plan(self, photo_limit: int = 0) -> dict[str, Any]:
        """The options `ai_budget` and `photo_limit`. The form only switches photos on, so an earlier limit stays."""
        if not self.cleaned_data["photos"]:
            photo_limit = 0
        elif not photo_limit:
            photo_limit = USUAL_PHOTO_LIMIT
        return {"ai_budget": self.cleaned_data["ai_budget"], "photo_limit": photo_limit}


def _cards_choice(subject: Subject) -> str:
    if subject.cards_until_sure:
        return "sure"
    if subject.card_limit is None:
        return "all"
    if subject.card_limit == 0:
        return "none"
    return "cheapest"


class OptionsForm(PlanForm):
    """How parts are to be measured."""

    cards = forms.ChoiceField(
        label=_("Cards to read: they give views and the full text, and are about nine pages in ten"),
        choices=[
            ("all", _("all")),
            ("sure", _("only until the lowest price is sure")),
            ("cheapest", _("only the cheapest few")),
            ("none", _("none")),
        ],
        initial="all",
    )
    cheapest = forms.IntegerField(label=_("How many of the cheapest"), required=False, initial=3)
    least_price = form_field(PartList, "least_price", label=_("Least price, ₽: cheaper listings are rejected"))
    shop_days = form_field(
        PartList, "shop_days", label=_("Ask shops too, for offers that arrive within this many days")
    )
    searches_cross_numbers = form_field(PartList, "searches_cross_numbers", label=_("Search for the cross numbers too"))
    search_url = forms.CharField(
        label=_("The address of a search on Avito, to use its region and filters, such as “new only”"), required=False
    )

    def clean_search_url(self) -> str:
        try:
            return search_path_of(self.cleaned_data["search_url"])
        except OperatorError as error:
            raise forms.ValidationError(str(error)) from None

    def clean(self) -> dict[str, Any]:
        # The field is hidden unless it is chosen, and so would be its error.
        self.errors.pop("cheapest", None)
        cheapest = self.cleaned_data.get("cheapest") or 0
        if self.cleaned_data.get("cards") == "cheapest" and not 0 < cheapest <= MOST_CARDS:
            self.add_error("cheapest", _("Give a number from 1 to %d.") % MOST_CARDS)
        return self.cleaned_data

    def set_options(self, subject: Subject) -> None:
        """Gives the list or batch the form's options, and does not save it."""
        values = self.cleaned_data
        options = {
            "priority": values["priority"],
            "card_limit": self._card_limit(subject),
            "cards_until_sure": values["cards"] == "sure",
            "least_price": values["least_price"],
            "shop_days": values["shop_days"],
            "search_path": values["search_url"],
            "searches_cross_numbers": values["searches_cross_numbers"],
            **self.ai_plan(subject.photo_limit),
        }
        for name, value in options.items():
            setattr(subject, name, value)

    def _card_limit(self, subject: Subject) -> int | None:
        cards = self.cleaned_data["cards"]
        if cards == "cheapest":
            return self.cleaned_data["cheapest"]
        if cards == "none":
            return 0
        # A command can give both a number of cards and "until sure", and the form shows only the latter.
        if cards == "sure" and subject.cards_until_sure:
            return subject.card_limit
        return None


class NewBatchForm(OptionsForm):
    """The form under an upload's preview."""

    # It decides which parts the rows are, so only an upload can change it.
    condition = forms.ChoiceField(
        label=_("The condition of the rows that do not say"),
        required=False,
        choices=[("", _("not given: priced as new")), *Condition.choices],
        # The preview's rows show it.
        widget=forms.Select({**_LOOK_AGAIN, "hx-post": reverse_lazy("queue")}),
    )
    draft = forms.CharField(widget=forms.HiddenInput)
    ids = forms.BooleanField(required=False, widget=forms.HiddenInput)
    read_as = forms.CharField(required=False, widget=forms.HiddenInput)
    # The preview draws it, with what each choice would do.
    into = forms.ModelChoiceField(
        PartList.objects.all(), required=False, error_messages={"invalid_choice": _("That list has been deleted.")}
    )

    field_order = ["name", "condition"]

    # Whose options the fields show until the form is sent.
    starts_from = PartList()

    @classmethod
    def starting(cls, source: dict[str, Any], into: PartList | None) -> Self:
        """The unsent form. An update starts from its list's options."""
        if not into:
            return cls(initial=source)
        form = cls(initial={**source, **cls.values_of(into), "into": into.pk})
        form.starts_from = into
        return form

    def batch(self) -> Batch:
        batch = Batch(name=self.cleaned_data["name"])
        self.set_options(batch)
        return batch

    def part_list(self) -> PartList:
        """The list to update, or a new one. It has the form's options, and is not saved."""
        part_list = self.cleaned_data["into"] or PartList(name=self.cleaned_data["name"])
        self.set_options(part_list)
        part_list.condition = self.cleaned_data["condition"]
        return part_list


class ListForm(OptionsForm):
    """A list's settings."""

    repeat_days = None  # type: ignore[assignment]

    field_order = ["name", "search_url", "least_price", "cards", "cheapest", "shop_days"]

    def __init__(self, data: Any, part_list: PartList) -> None:
        super().__init__(data, initial=self.values_of(part_list) | {"name": part_list.name})
        self._list = part_list

    def clean_name(self) -> str:
        name = one_line(self.cleaned_data["name"])
        if not name:
            raise forms.ValidationError(self.fields["name"].error_messages["required"])
        if list_named(name) not in (None, self._list):
            raise forms.ValidationError(_("Another list has this name."))
        return name
