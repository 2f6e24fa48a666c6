"""The command that makes or updates a list from a file."""

import re
from argparse import SUPPRESS, ArgumentTypeError, BooleanOptionalAction
from typing import Any, NamedTuple

from django.core.management import CommandParser
from django.db import transaction

from avito_parser.articles.brands import load_brands
from avito_parser.articles.choices import TypedChoice, remembered
from avito_parser.articles.columns import OFFERED_ROLES
from avito_parser.articles.importing import PriceList
from avito_parser.articles.lists import named_or_new
from avito_parser.articles.models import (
    MOST_CARDS,
    MOST_PHOTO_LIMIT,
    MOST_SHOP_DAYS,
    OPTION_FIELDS,
    USUAL_PHOTO_LIMIT,
    Condition,
    PartList,
)
from avito_parser.batches.submitting import submit_list
from avito_parser.common.tables.report import ImportReport
from avito_parser.console.management.importing import BatchCommand
from avito_parser.parsing.addresses import search_path_of

_MOST_DIGITS = 9
# Up to six digits, with a fraction after a point or a comma: 5, 0.25 or 1,5.
_DOLLARS = re.compile(r"\d{1,6}([.,]\d+)?")


class _Cards(NamedTuple):
    """Which cards to read, as a list's `card_limit` and `cards_until_sure` say it."""

    limit: int | None = None
    until_sure: bool = False


_CARDS = {"all": _Cards(), "sure": _Cards(until_sure=True), "none": _Cards(limit=0)}


def _is_number_up_to(text: str, most: int) -> bool:
    return text.isdecimal() and len(text) <= _MOST_DIGITS and int(text) <= most


def _cards(text: str) -> _Cards:
    if text in _CARDS:
        return _CARDS[text]
    if _is_number_up_to(text, MOST_CARDS):
        return _Cards(limit=int(text))
    raise ArgumentTypeError(f"{text!r} is none of all, sure, none and a number up to {MOST_CARDS}")


def _condition(text: str) -> str:
    if text == "none":
        return ""
    if text not in Condition.values:
        raise ArgumentTypeError(f"{text!r} is none of new, used and none")
    return text


def _dollars(text: str) -> float | None:
    if text == "none":
        return None
    if not _DOLLARS.fullmatch(text):
        raise ArgumentTypeError(f"{text!r} is not an amount in dollars")
    return float(text.replace(",", "."))


def _days(text: str) -> int | None:
    if text == "none":
        return None
    if _is_number_up_to(text, MOST_SHOP_DAYS):
        return int(text)
    raise ArgumentTypeError(f"{text!r} is neither none nor a number up to {MOST_SHOP_DAYS}")


class Command(BatchCommand):
    help = "Make or update a list from the part numbers in a file, and queue their measurement."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--list", metavar="NAME", help="the list to make or update; by default a new one")
        parser.add_argument(
            "--replace", action="store_true", help="cancel work that is still open; results and watches stay"
        )
        parser.add_argument("--skip-processed", action="store_true", help="measure only parts never measured")
        parser.add_argument(
            "--columns",
            default="",
            metavar="ROLE=HEADING,…",
            help=f"which column is the {', '.join(OFFERED_ROLES)}: "
            "by heading, place or letter; nothing after = means none",
        )
        self._add_list_options(parser)

    def _add_list_options(self, parser: CommandParser) -> None:
        of_list = parser.add_argument_group(
            "the list's options", "One that is not given stays as the list has it.", argument_default=SUPPRESS
        )
        of_list.add_argument(
            "--cards",
            type=_cards,
            metavar="all|sure|none|N",
            help="which cards to read: all, only until the lowest price is sure, none, or the N cheapest",
        )
        of_list.add_argument(
            "--condition", type=_condition, metavar="new|used|none", help="the condition of the rows that do not say"
        )
        of_list.add_argument(
            "--cross-numbers",
            dest="searches_cross_numbers",
            action=BooleanOptionalAction,
            help="search for the parts' cross numbers too",
        )
        of_list.add_argument("--search-url", metavar="URL", help="a search on Avito whose region and filters to use")
        of_list.add_argument(
            "--photos",
            dest="photo_limit",
            type=int,
            nargs="?",
            choices=range(MOST_PHOTO_LIMIT + 1),
            const=USUAL_PHOTO_LIMIT,
            metavar="N",
            help=f"let the AI check the photos of up to N cheapest offers a part ({USUAL_PHOTO_LIMIT} with no N)",
        )
        of_list.add_argument("--ai-budget", type=_dollars, metavar="DOLLARS|none", help="the most that the AI may cost")
        of_list.add_argument(
            "--shop-days", type=_days, metavar="N|none", help="ask shops too, for offers within N days"
        )

    def take(self, data: bytes, options: dict[str, Any]) -> ImportReport:
        name = self.batch_name(options)
        choice = TypedChoice(options["columns"])
        prices = PriceList(ImportReport(), load_brands(), choice)
        with transaction.atomic():
            part_list = PartList(name=name) if options["list"] is None else named_or_new(options["list"])
            verb = "Updated" if part_list.pk else "Made"
            earlier_upload = part_list.upload_id
            _set_options(part_list, options)
            batch = submit_list(
                prices, data, part_list, name, replace=options["replace"], skip_processed=options["skip_processed"]
            )
            choice.check_all_met()
        self._is_saved = part_list.upload_id != earlier_upload
        self._show_columns(prices)
        if self._is_saved:
            self.tell(f"{verb} the list “{part_list}”. Rows: {part_list.rows.count()}.")
            if batch:
                self.tell(f"This is batch {batch.pk}, “{batch}”.")
            else:
                self.tell("No part is left to measure.")
        return prices.report

    def has_succeeded(self, report: ImportReport) -> bool:
        return self._is_saved

    def _show_columns(self, prices: PriceList) -> None:
        """Says which column of each table was taken for what."""
        for table in prices.tables:
            if not table.columns.taken:
                continue
            heading = "Columns"
            if table.sheet:
                heading += f" of {table.sheet}"
            if remembered(table):
                heading += " (as chosen in an earlier preview)"
            self.stdout.write(f"{heading}: {table.columns}.")


def _set_options(part_list: PartList, options: dict[str, Any]) -> None:
    """Gives the list the options that the command line names."""
    for name in options.keys() & OPTION_FIELDS:
        setattr(part_list, name, options[name])
    if "cards" in options:
        part_list.card_limit = options["cards"].limit
        part_list.cards_until_sure = options["cards"].until_sure
    if "search_url" in options:
        part_list.search_path = search_path_of(options["search_url"])
