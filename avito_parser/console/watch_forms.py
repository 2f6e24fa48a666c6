"""The fields of a watch: in the upload's preview, and on the list's tab."""

from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import MOST_PAGES_A_DAY, MOST_WATCH_DAYS, Watch

USUAL_DAYS = 7


class Terms(NamedTuple):
    """A watch's interval and daily most."""

    every_days: int
    pages_a_day: int | None


class WatchForm(forms.Form):
    """A watch's interval and daily most. Unsent, it holds those of the watch that there is."""

    every_days = forms.IntegerField(label=_("Search each part every, days"), min_value=1, max_value=MOST_WATCH_DAYS)
    pages_a_day = forms.IntegerField(
        label=_("Most pages a day, if you want a limit"), required=False, min_value=1, max_value=MOST_PAGES_A_DAY
    )

    def __init__(self, data: Any, watch: Watch | None) -> None:
        initial = {"every_days": watch.every_days, "pages_a_day": watch.pages_a_day} if watch else {}
        super().__init__(data, initial={"every_days": USUAL_DAYS, "pages_a_day": None, **initial})

    def terms(self) -> Terms | None:
        """The days and the most, as the form shows them. None if they cannot be read."""
        if self.is_bound and not self.is_valid():
            return None
        values = self.cleaned_data if self.is_bound else self.initial
        return Terms(values["every_days"], values["pages_a_day"])


class ListWatchForm(WatchForm):
    """With the choice of rows. `page_query` is the page's filter, if it narrows the list."""

    rows = forms.ChoiceField(label=_("Rows to watch"), required=False)

    def __init__(self, data: Any, watch: Watch | None, page_query: str) -> None:
        super().__init__(data, watch)
        self._queries = {}
        choices = []
        if watch and watch.query:
            self._queries["kept"] = watch.query
            choices.append(("kept", _("the same rows as now")))
        self._queries["all"] = ""
        choices.append(("all", _("every row")))
        if page_query:
            self._queries["filtered"] = page_query
            choices.append(("filtered", _("those that fit this page's filter at each turn")))
        if len(choices) > 1:
            self.fields["rows"].choices = choices  # type: ignore[attr-defined]
        else:
            del self.fields["rows"]

    def query(self) -> str:
        """The filter of the chosen rows. Until others are chosen, the watch keeps its own."""
        chosen = self.data.get("rows", "")
        return self._queries.get(chosen, self._queries.get("kept", ""))
