from pathlib import Path
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import (
    LONGEST_NAME,
    MOST_BUDGET,
    MOST_CARDS,
    MOST_PRICE,
    MOST_PRIORITY,
    MOST_SHOP_DAYS,
    USUAL_PHOTO_LIMIT,
    Batch,
)
from avito_parser.common.errors import OperatorError
from avito_parser.common.schedules import REPEAT_DAYS
from avito_parser.common.tables.reading import ENCODINGS, check_size, recode
from avito_parser.common.text import one_line
from avito_parser.parsing.addresses import search_path_of


def repeat_field() -> forms.TypedChoiceField:
    periods = [_("every day"), _("every 3 days"), _("every week"), _("every 2 weeks")]
    choices = [("", _("never")), *zip(REPEAT_DAYS, periods, strict=True)]
    return forms.TypedChoiceField(label=_("Repeat"), coerce=int, empty_value=None, required=False, choices=choices)


class SourceForm(forms.Form):
    file = forms.FileField(label=_("A file: xlsx, xls, ods, csv, txt, xml or zip"), required=False)
    encoding = forms.ChoiceField(
        label=_("The file's encoding"),
        required=False,
        choices=[("", _("detect it")), *((name, name) for name in ENCODINGS)],
    )
    text = forms.CharField(
        label=_("Or paste them here, one on a line"), required=False, strip=False, widget=forms.Textarea({"rows": 7})
    )

    read_as = ""

    def clean(self) -> dict[str, Any]:
        if not self.errors and bool(self.cleaned_data["file"]) == bool(self.cleaned_data["text"].strip()):
            raise forms.ValidationError(_("Choose a file or paste a list: one of the two."))
        return self.cleaned_data

    def name(self) -> str:
        file = self.cleaned_data["file"]
        return one_line(Path(file.name).stem) if file else f"{timezone.localtime():%d.%m.%Y %H:%M}"

    def read(self) -> bytes:
        if file := self.cleaned_data["file"]:
            check_size(file.size)
            data, self.read_as = recode(file.read(), self.cleaned_data["encoding"])
            return data
        return self.cleaned_data["text"].encode()


class BatchSourceForm(SourceForm):
    ids = forms.BooleanField(label=_("These are listing ids or links, not part numbers"), required=False)


class PlanForm(forms.Form):
    """What can still be changed after a batch is queued."""

    name = forms.CharField(label=_("Name"), max_length=LONGEST_NAME)
    priority = forms.IntegerField(
        label=_("Priority: a higher one goes first"), initial=0, min_value=-MOST_PRIORITY, max_value=MOST_PRIORITY
    )
    repeat_days = repeat_field()
    ai_budget = forms.FloatField(label=capfirst(_("AI budget, $")), required=False, min_value=0, max_value=MOST_BUDGET)
    photos = forms.BooleanField(label=_("Let the AI check the cheapest offers' photos"), required=False)

    def ai_plan(self, photo_limit: int = 0) -> dict[str, Any]:
        photo_limit = (photo_limit or USUAL_PHOTO_LIMIT) * self.cleaned_data["photos"]
        return {"ai_budget": self.cleaned_data["ai_budget"], "photo_limit": photo_limit}


class NewBatchForm(PlanForm):
    draft = forms.CharField(widget=forms.HiddenInput)
    ids = forms.BooleanField(required=False, widget=forms.HiddenInput)
    read_as = forms.CharField(required=False, widget=forms.HiddenInput)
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
    least_price = forms.IntegerField(
        label=_("Least price, ₽: cheaper listings are rejected"), required=False, min_value=0, max_value=MOST_PRICE
    )
    shop_days = forms.IntegerField(
        label=_("Ask shops too, for offers that arrive within this many days"),
        required=False,
        min_value=0,
        max_value=MOST_SHOP_DAYS,
    )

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
        if (
            self.cleaned_data.get("cards") == "cheapest"
            and not 0 < (self.cleaned_data.get("cheapest") or 0) <= MOST_CARDS
        ):
            self.add_error("cheapest", _("Give a number from 1 to %d.") % MOST_CARDS)
        return self.cleaned_data

    def batch(self) -> Batch:
        values = self.cleaned_data
        card_limit = {"cheapest": values.get("cheapest"), "none": 0}.get(values["cards"])
        return Batch(
            name=values["name"],
            priority=values["priority"],
            card_limit=card_limit,
            cards_until_sure=values["cards"] == "sure",
            least_price=values["least_price"],
            shop_days=values["shop_days"],
            search_path=values["search_url"],
            **self.ai_plan(),
        )
