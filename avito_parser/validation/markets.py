"""Which market a listing is in, once every stage has spoken."""

from typing import NamedTuple

from avito_parser.common.markets import Market
from avito_parser.validation.verdicts import Results, Stage, deciding_result, fullest_stage


class Place(NamedTuple):
    """A listing's market. None if it is in none, or that is unknown."""

    market: Market | None = None
    # The listing is confirmed in that market.
    is_evident: bool = False


def place_of(results: Results, own_market: Market) -> Place:
    """The market of a listing with these results, for a part that is sold in `own_market`."""
    stage, deciding = deciding_result(results)
    if deciding.confirmed:
        return Place(own_market, is_evident=True)
    by_rules = results[fullest_stage(results)].market
    if deciding.passed is not False:
        return Place(by_rules)

    # It is rejected for this part, but may be an offer in another market.
    is_price_fine = Stage.PRICE not in results
    if stage == Stage.OPERATOR:
        return Place(deciding.market, is_evident=bool(deciding.market) and is_price_fine)
    if by_rules in (None, own_market):
        return Place()
    return Place(by_rules, is_evident=is_price_fine and _is_evident_elsewhere(results))


def _is_evident_elsewhere(results: Results) -> bool:
    """Whether it is confirmed in a market that is not the part's.

    There, only the search gives evidence. A card or the model can take it away.
    """
    if Stage.AI in results and results[Stage.AI].confirmed:
        return False
    in_search = results[Stage.MECHANICAL]
    on_card = results.get(Stage.CARD, in_search)
    return in_search.is_evident and on_card.is_evident and on_card.market == in_search.market
