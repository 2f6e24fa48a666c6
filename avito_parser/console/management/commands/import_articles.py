import re
from argparse import SUPPRESS, ArgumentTypeError, BooleanOptionalAction
from typing import Any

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

_CARDS = {"all": (None, False), "sure": (None, True), "none": (0, False)}


def _cards(text: str) -> tuple[int | None, bool]:
    """A list's `card_limit` and `cards_until_sure`."""
    if text in _CARDS:
        return _CARDS[text]
    if text.isdecimal() and len(text) < 10 and int(text) <= MOST_CARDS:
        return int(text), False
    raise ArgumentTypeError(f"{text!r} is none of all, sure, none and a number up to {MOST_CARDS}")


def _condition(text: str) -> str:
    if text not in (*Condition.values, "none"):
        raise ArgumentTypeError(f"{text!r} is none of new, used and none")
    return text.removeprefix("none")


def _dollars(text: str) -> float | None:
    if text == "none":
        return None
    if not re.fullmatch(r"\d{1,6}([.,]\d+)?", text):
        raise ArgumentTypeError(f"{text!r} is not an amount in dollars")
    return float(text.replace(",", "."))


def _days(text: str) -> int | None:
    if text == "none":
        return None
    if text.isdecimal() and len(text) < 10 and int(text) <= MOST_SHOP_DAYS:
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
            self.tell(f"This is batch {batch.pk}, “{batch}”." if batch else "No part is left to measure.")
        return prices.report

    def has_succeeded(self, report: ImportReport) -> bool:
        return self._is_saved

    def _show_columns(self, prices: PriceList) -> None:
        for table in prices.tables:
            if table.columns.taken:
                source = " (as chosen in an earlier preview)" if remembered(table) else ""
                self.stdout.write(f"Columns{table.sheet and f' of {table.sheet}'}{source}: {table.columns}.")


def _set_options(part_list: PartList, options: dict[str, Any]) -> None:
    for name in options.keys() & OPTION_FIELDS:
        setattr(part_list, name, options[name])
    if "cards" in options:
        part_list.card_limit, part_list.cards_until_sure = options["cards"]
    if "search_url" in options:
        part_list.search_path = search_path_of(options["search_url"])
