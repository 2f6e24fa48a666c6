"""Which market a listing is in, once every stage has spoken."""

from typing import NamedTuple

from avito_parser.common.markets import Market
from avito_parser.validation.verdicts import Results, Stage, deciding_result, fullest_stage


class Place(NamedTuple):
    market: Market | None = None
    # The listing is confirmed in that market.
    is_evident: bool = False


def place_of(results: Results, own_market: Market) -> Place:
    stage, said = deciding_result(results)
    if said.confirmed:
        return Place(own_market, is_evident=True)
    by_rules = results[fullest_stage(results)].market
    if said.passed is not False:
        return Place(by_rules)
    if stage == Stage.OPERATOR:
        return Place(said.market, is_evident=bool(said.market) and Stage.PRICE not in results)
    if by_rules in (None, own_market):
        return Place()
    return Place(by_rules, Stage.PRICE not in results and _is_evident_elsewhere(results))


def _is_evident_elsewhere(results: Results) -> bool:
    """In a market that is not the part's, only the search gives evidence. A card or the model can take it away."""
    in_search = results[Stage.MECHANICAL]
    on_card = results.get(Stage.CARD, in_search)
    is_claimed_for_own = Stage.AI in results and results[Stage.AI].confirmed
    return in_search.is_evident and on_card.is_evident and on_card.market == in_search.market and not is_claimed_for_own
