from argparse import ArgumentTypeError
from typing import Any

from django.core.management import CommandParser

from avito_parser.articles.models import MOST_CARDS, MOST_SHOP_DAYS
from avito_parser.batches.submitting import import_articles
from avito_parser.common.tables.report import ImportReport
from avito_parser.console.management.importing import BatchCommand

_CARDS = {"all": (None, False), "sure": (None, True), "none": (0, False)}


def _cards(text: str) -> tuple[int | None, bool]:
    """A batch's `card_limit` and `cards_until_sure`."""
    if text in _CARDS:
        return _CARDS[text]
    if text.isdecimal() and len(text) < 10 and int(text) <= MOST_CARDS:
        return int(text), False
    raise ArgumentTypeError(f"{text!r} is none of all, sure, none and a number up to {MOST_CARDS}")


class Command(BatchCommand):
    help = "Make a new batch of the part numbers in a file."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--replace", action="store_true", help="cancel work that is still open; results stay")
        parser.add_argument("--skip-processed", action="store_true", help="leave out numbers measured before")
        parser.add_argument(
            "--cards",
            type=_cards,
            default="all",
            metavar="all|sure|none|N",
            help="which cards to read: all, only until the lowest price is sure, none, or the N cheapest",
        )
        days = range(MOST_SHOP_DAYS + 1)
        parser.add_argument(
            "--shop-days", type=int, choices=days, metavar="N", help="ask shops too, for offers within N days"
        )

    def take(self, data: bytes, options: dict[str, Any]) -> ImportReport:
        self.batch.shop_days = options["shop_days"]
        self.batch.card_limit, self.batch.cards_until_sure = options["cards"]
        return import_articles(data, self.batch, replace=options["replace"], skip_processed=options["skip_processed"])
