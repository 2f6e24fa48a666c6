"""Putting a request's numbers into a list, for /api/batches and /api/lists alike."""

from typing import Any

from django.utils.translation import gettext as _
from ninja import Status

from avito_parser.articles.models import OPTION_FIELDS, Batch, PartList
from avito_parser.batches.submitting import submit_list
from avito_parser.common.tables.report import ImportReport
from avito_parser.console.api.schemas import PartIn, UploadIn, as_table, notes_json, table_reader
from avito_parser.parsing.addresses import search_path_of

_MOST_REFUSAL_NOTES = 100
# The two are one choice, so giving one resets the other.
_CARD_OPTIONS = {"card_limit", "cards_until_sure"}


def submit(
    given: UploadIn, part_list: PartList, batch_name: str, *, skip_processed: bool = False
) -> tuple[Batch | None, ImportReport]:
    """Saves the list with the request's rows and options, and queues their measurement."""
    _set_options(part_list, given)
    prices = table_reader(_given_roles(given))
    batch = submit_list(prices, as_table(given.numbers), part_list, batch_name, skip_processed=skip_processed)
    return batch, prices.report


def _given_roles(given: UploadIn) -> set[str]:
    """The fields that some part gives. Any other is a column that the file lacks, so the list keeps its values."""
    roles = {"number"}
    for part in given.numbers:
        if isinstance(part, PartIn):
            roles |= part.model_fields_set
    return roles


def _set_options(part_list: PartList, given: UploadIn) -> None:
    """Gives the list the options that the request names."""
    names = given.model_fields_set.intersection(OPTION_FIELDS)
    if names & _CARD_OPTIONS:
        names |= _CARD_OPTIONS
    for name in names:
        setattr(part_list, name, getattr(given, name))
    if "search_url" in given.model_fields_set:
        part_list.search_path = search_path_of(given.search_url)


def outcome_json(report: ImportReport) -> dict[str, Any]:
    return {"added": report.added, "notes": notes_json(report)}


def refusal(report: ImportReport) -> Status:
    notes = notes_json(report)[:_MOST_REFUSAL_NOTES]
    return Status(400, {"detail": _("None of the numbers can be used."), "notes": notes})
