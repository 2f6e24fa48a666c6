from argparse import ArgumentTypeError
from typing import Any

from django.core.management import CommandParser

from avito_parser.articles.listing_ids import parse_listing_id
from avito_parser.batches.status import left_to_judge
from avito_parser.common.commands import ProductCommand
from avito_parser.common.errors import OperatorError
from avito_parser.common.markets import Market
from avito_parser.common.tables.report import BadValue
from avito_parser.console.deciding import MOVE, ON_A_LISTING, ON_A_SELLER, decide_listing, decide_seller

_AUTHOR = "decide"
_MARKETS = [market.value for market in Market]


def _listing_id(text: str) -> int:
    try:
        return parse_listing_id(text)
    except BadValue as error:
        raise ArgumentTypeError(f"{text!r}: {error}") from None


class Command(ProductCommand):
    help = "Decide on a listing for a part, or on a seller. The lists' answers follow by themselves."

    def add_arguments(self, parser: CommandParser) -> None:
        about = parser.add_mutually_exclusive_group(required=True)
        about.add_argument("--listing", type=_listing_id, metavar="ID", help="its id or its address")
        about.add_argument("--seller", metavar="NAME_OR_PROFILE", help="its name, its profile's id or that address")
        parser.add_argument("--number", default="", help="the part that the listing was found for, in any spelling")
        parser.add_argument("--brand", default="", help="the part's brand, if the number stands under several")
        parser.add_argument("--market", choices=_MARKETS, help="the part's, if the number stands in several")
        parser.add_argument("--to", choices=_MARKETS, help="the market that `move` puts the listing in")
        parser.add_argument(
            "decision",
            choices=list(ON_A_LISTING | ON_A_SELLER),
            help=f"on a listing: {', '.join(ON_A_LISTING)}; on a seller: {', '.join(ON_A_SELLER)}",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        word, to = options["decision"], options["to"]
        if to and word != MOVE:
            raise OperatorError("--to goes with `move` alone.")
        if options["seller"] is None:
            self._on_listing(options["listing"], options["number"], options["brand"], options["market"], word, to)
        elif options["number"] or options["brand"] or options["market"]:
            raise OperatorError(
                "A decision on a seller holds for all parts, so it takes no --number, --brand or --market."
            )
        else:
            self._on_seller(options["seller"], word)

    def _on_listing(
        self, listing_id: int, number: str, brand: str, market: str | None, word: str, to: str | None
    ) -> None:
        if word not in ON_A_LISTING:
            raise OperatorError(f"A decision on a listing is one of {', '.join(ON_A_LISTING)}.")
        if not number:
            raise OperatorError("A decision on a listing holds for one part. Name it with --number.")
        if word == MOVE and not to:
            raise OperatorError(f"Name the market to move it to with --to: {', '.join(_MARKETS)}.")
        part = decide_listing(listing_id, number, brand, word, _AUTHOR, market, to)
        done = f"{word} to {to}" if to else word
        self.tell(f"Listing {listing_id} for {part}: {done}. The part has been judged again.")

    def _on_seller(self, seller: str, word: str) -> None:
        if word not in ON_A_SELLER:
            raise OperatorError(f"A decision on a seller is one of {', '.join(ON_A_SELLER)}.")
        decide_seller(seller, word, _AUTHOR)
        self.tell(f"Seller “{seller}”: {word}.")
        if waiting := left_to_judge():
            self.tell(f"Parts left to judge: {waiting}. That is done while `start` runs.")
        else:
            self.tell("No current answer has a listing of this seller.")
