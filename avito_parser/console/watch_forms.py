"""The fields of a watch: in the upload's preview, and on the list's tab."""

from copy import copy
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import Watch
from avito_parser.console.model_fields import bounded_form_field

USUAL_DAYS = 7


class Terms(NamedTuple):
    """A watch's interval and daily most."""

    every_days: int
    pages_a_day: int | None


class WatchForm(forms.ModelForm):
    """A watch's terms. Unsent, it holds those of the watch that there is, which it never changes."""

    class Meta:
        model = Watch
        fields = ["every_days", "pages_a_day"]
        labels = {
            "every_days": _("Search each part every, days"),
            "pages_a_day": _("Most pages a day, if you want a limit"),
        }
        formfield_callback = bounded_form_field

    def __init__(self, data: Any, watch: Watch | None) -> None:
        super().__init__(data, instance=copy(watch) or Watch(every_days=USUAL_DAYS))

    def terms(self) -> Terms | None:
        """The terms as the form shows them. None if they cannot be read."""
        if self.errors:
            return None
        return Terms(self.instance.every_days, self.instance.pages_a_day)


class ListWatchForm(WatchForm):
    """A watch's terms and the choice of its rows. `page_query` is the page's filter, if it narrows the list."""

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
