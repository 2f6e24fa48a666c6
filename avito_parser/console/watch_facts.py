"""What the console tells of a list's watch: what it is doing, and what it costs."""

from dataclasses import dataclass
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from avito_parser.articles.models import PartList, Watch
from avito_parser.batches.controls import open_batches
from avito_parser.batches.estimates import WatchEstimate, estimate_watch, usual_cards
from avito_parser.batches.freshness import freshness
from avito_parser.batches.progress import current_holdup, running_workers
from avito_parser.batches.watch_budget import ai_budget_left
from avito_parser.batches.watches import pages_today, turns_of, watch_of
from avito_parser.common.errors import OperatorError
from avito_parser.fleet import database
from avito_parser.reports.filters import ReportFilter
from avito_parser.reports.watching import watched_rows


@dataclass(frozen=True)
class WatchState:
    """What a watch is doing now."""

    label: str
    # A class of the style sheet.
    tone: str = ""
    detail: str = ""


def state_of(watch: Watch) -> WatchState:
    if watch.is_paused:
        return WatchState(_("Paused"), "warning", _("It loads nothing until you resume it."))
    if problem := _filter_problem(watch):
        return WatchState(_("Held up"), "bad", problem)
    if watch.pages_a_day and pages_today(watch.part_list) >= watch.pages_a_day:
        return WatchState(_("Waiting for tomorrow's pages"), detail=_("Today's most is spent."))
    if holdup := current_holdup():
        return WatchState(_("Held up"), "bad", holdup.text)
    if not running_workers().exists():
        return WatchState(_("Held up"), "bad", _("No worker is running: the program must be started with ./run start."))
    if turns_of(watch.part_list).filter(pk__in=open_batches()).exists():
        return WatchState(_("Running"), "good")
    if watch.part_list.ai_budget and (left := ai_budget_left(watch)) is not None and left <= 0:
        return WatchState(_("Held up"), "bad", _("The list's AI budget is spent. Raise it in the list's settings."))
    if watch.starts_at and watch.starts_at > database.now():
        start = f"{timezone.localtime(watch.starts_at):%d.%m.%Y %H:%M}"
        return WatchState(_("Waiting for its next turn"), "good", _("It begins on %s.") % start)
    return WatchState(_("Waiting for its next turn"), "good")


def _filter_problem(watch: Watch) -> str:
    """A stored filter may name a column that a later release has dropped."""
    try:
        ReportFilter.of_query(watch.query if watch.parts is None else "")
    except OperatorError as error:
        return str(error)
    return ""


def count_watched(watch: Watch) -> int:
    return 0 if _filter_problem(watch) else watched_rows(watch).count()


def cost_of(watch: Watch, parts: int, other_numbers: int = 0) -> WatchEstimate:
    """The watch need not be saved."""
    cards_each = usual_cards(watch.part_list.card_limit) if watch.reads_all_cards else None
    return estimate_watch(parts, watch.every_days, watch.pages_a_day, other_numbers, cards_each)


def watch_panel(part_list: PartList) -> dict[str, Any]:
    """The panel's values. A list with no watch has only its freshness."""
    values: dict[str, Any] = {"freshness": freshness(part_list)}
    if watch := watch_of(part_list):
        parts = count_watched(watch)
        values |= {
            "watch": watch,
            "state": state_of(watch),
            "parts": parts,
            "spent": pages_today(part_list),
            "cost": cost_of(watch, parts),
        }
    return values
