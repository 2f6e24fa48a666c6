import re
from argparse import ArgumentTypeError
from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from avito_parser.articles.brands import load_brands
from avito_parser.articles.choices import TypedChoice, remembered
from avito_parser.articles.columns import ROLES
from avito_parser.articles.importing import PriceList
from avito_parser.articles.models import MOST_CARDS, MOST_PHOTO_LIMIT, MOST_SHOP_DAYS, USUAL_PHOTO_LIMIT, PartList
from avito_parser.batches.submitting import submit_list
from avito_parser.common.tables.report import ImportReport
from avito_parser.console.management.importing import BatchCommand
from avito_parser.parsing.addresses import search_path_of

_CARDS = {"all": (None, False), "sure": (None, True), "none": (0, False)}


def _cards(text: str) -> tuple[int | None, bool]:
    """A batch's `card_limit` and `cards_until_sure`."""
    if text in _CARDS:
        return _CARDS[text]
    if text.isdecimal() and len(text) < 10 and int(text) <= MOST_CARDS:
        return int(text), False
    raise ArgumentTypeError(f"{text!r} is none of all, sure, none and a number up to {MOST_CARDS}")


def _dollars(text: str) -> float:
    if not re.fullmatch(r"\d{1,6}([.,]\d+)?", text):
        raise ArgumentTypeError(f"{text!r} is not an amount in dollars")
    return float(text.replace(",", "."))


class Command(BatchCommand):
    help = "Make a new batch of the part numbers in a file."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--replace", action="store_true", help="cancel work that is still open; results and repeats stay"
        )
        parser.add_argument("--skip-processed", action="store_true", help="leave out numbers measured before")
        parser.add_argument(
            "--cards",
            type=_cards,
            default="all",
            metavar="all|sure|none|N",
            help="which cards to read: all, only until the lowest price is sure, none, or the N cheapest",
        )
        parser.add_argument(
            "--columns",
            metavar="ROLE=HEADING,…",
            help=f"which column is the {', '.join(ROLES)}: by heading, place or letter; nothing after = means none",
        )
        parser.add_argument(
            "--search-url", default="", metavar="URL", help="a search on Avito whose region and filters to use"
        )
        parser.add_argument(
            "--photos",
            type=int,
            nargs="?",
            choices=range(MOST_PHOTO_LIMIT + 1),
            const=USUAL_PHOTO_LIMIT,
            default=0,
            metavar="N",
            help=f"let the AI check the photos of up to N cheapest offers a part ({USUAL_PHOTO_LIMIT} with no N)",
        )
        parser.add_argument("--ai-budget", type=_dollars, metavar="DOLLARS", help="the most that the AI may cost")
        days = range(MOST_SHOP_DAYS + 1)
        parser.add_argument(
            "--shop-days", type=int, choices=days, metavar="N", help="ask shops too, for offers within N days"
        )

    def take(self, data: bytes, options: dict[str, Any]) -> ImportReport:
        self.batch.shop_days = options["shop_days"]
        self.batch.card_limit, self.batch.cards_until_sure = options["cards"]
        self.batch.search_path = search_path_of(options.get("search_url") or "")
        self.batch.photo_limit, self.batch.ai_budget = options.get("photos") or 0, options.get("ai_budget")
        choice = TypedChoice(options.get("columns") or "")
        prices = PriceList(ImportReport(), load_brands(), choice)
        with transaction.atomic():
            part_list = PartList(name=self.batch.name, **self.batch.options)
            flags = {name: options[name] for name in ("replace", "skip_processed")}
            self.batch = submit_list(prices, data, part_list, self.batch.name, **flags) or self.batch
            choice.check_all_met()
        for table in prices.tables:
            if table.columns.taken:
                source = " (as chosen in an earlier preview)" if remembered(table) else ""
                self.stdout.write(f"Columns{table.sheet and f' of {table.sheet}'}{source}: {table.columns}.")
        return prices.report
