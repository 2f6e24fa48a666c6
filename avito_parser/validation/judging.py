"""The judge: from a case to a verdict on each of its listings. It stores nothing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.conf import settings

from avito_parser.common.markets import Market
from avito_parser.validation.ai_answers import photo_verdicts, text_verdicts
from avito_parser.validation.cases import Case, Seen, priced
from avito_parser.validation.history import HeldDecision
from avito_parser.validation.markets import place_of
from avito_parser.validation.rules.numbers import shows_number
from avito_parser.validation.rules.prices import Pricing, judge_by_confirmed, judge_by_dearest, without_price
from avito_parser.validation.rules.rulebook import Rulebook
from avito_parser.validation.rules.target import TargetPart
from avito_parser.validation.rules.values import Judgement, Signal
from avito_parser.validation.stored_rules import load_rulebook
from avito_parser.validation.verdicts import AWAITED, OLD_PRICE, Results, Stage, Verdict, deciding_result, fullest_stage

_OFF_QUERY = Judgement(False, "the site ignored the query", {"rule": "off_query"})
# What these stages say is about the listing itself, whichever search showed it.
_STAGES_BEYOND_THE_SEARCH = (Stage.AI, Stage.CARD, Stage.PHOTO)


class Judged(NamedTuple):
    """A listing, what each stage said of it, and what that comes to."""

    seen: Seen
    results: Results
    verdict: Verdict


@dataclass(frozen=True)
class Trial:
    """A judged case: a verdict on each of its listings, with the rules and the prices that gave them."""

    case: Case
    rulebook: Rulebook
    target: TargetPart
    listings: list[Judged]
    pricing: Pricing

    @property
    def awaits_ai(self) -> bool:
        return any(listing.verdict.awaits_ai for listing in self.listings)

    @property
    def awaits_cards(self) -> bool:
        return any(listing.seen.awaits_card for listing in self.listings)

    def cheapest_first(self) -> list[Judged]:
        """The listings by the price of one piece. Those with none come last. Equal prices keep the search's order."""
        return sorted(self.listings, key=_price_order)


def _price_order(listing: Judged) -> tuple[bool, float | None]:
    price = listing.verdict.piece_price
    return price is None, price


def judge(case: Case) -> Trial:
    """Learn what the part is from its listings, and put each of them through every stage."""
    rulebook = load_rulebook()
    relevant = tuple(seen.in_search for seen in case.listings if not seen.sighting.off_query)
    target = rulebook.learn(case.wanted, relevant)
    results_by_id = _judge_before_price(case, rulebook, target)
    if case.article.ai_checked and not case.is_current:
        for results in results_by_id.values():
            results.setdefault(Stage.AI, AWAITED)
    return _finish_with_prices(case, rulebook, target, results_by_id)


def judge_alike(trial: Trial, listings: Sequence[Seen]) -> Trial:
    """Judge an earlier search's listings as this trial's were judged, so that the two differ only as the market does.

    An offer that is in both gets today's card and the model's word of today, though it keeps its earlier price.
    """
    case = replace(trial.case, listings=listings, is_current=True)
    results_by_id = _judge_before_price(case, trial.rulebook, trial.target)
    for today in trial.listings:
        ids_of_offer = [today.seen.id, *case.history.earlier_ids(today.seen.id)]
        for listing_id in ids_of_offer:
            if listing_id in results_by_id:
                results_by_id[listing_id] = _with_todays_knowledge(results_by_id[listing_id], today, trial)
    return _finish_with_prices(case, trial.rulebook, trial.target, results_by_id)


def _with_todays_knowledge(earlier: Results, today: Judged, trial: Trial) -> dict[Stage, Judgement]:
    """An offer's earlier results, with what its card and the model say today in place of what they said then."""
    results = {stage: judgement for stage, judgement in earlier.items() if stage not in _STAGES_BEYOND_THE_SEARCH}
    for stage, judgement in today.results.items():
        if stage in _STAGES_BEYOND_THE_SEARCH:
            results[stage] = judgement
    if today.seen.is_reserved and today.seen.on_card:
        # That it is reserved today says nothing of then.
        unreserved = replace(today.seen.on_card, is_reserved=False)
        results[Stage.CARD] = trial.rulebook.assess(unreserved, trial.target)
    return results


def judge_as_if(trial: Trial, listing_id: int, passed: bool) -> Trial:
    """The same case, had the dealer confirmed or rejected this listing."""
    results_by_id = {}
    for listing in trial.listings:
        results = dict(listing.results)
        results.pop(Stage.PRICE, None)
        results_by_id[listing.seen.id] = results
    results_by_id[listing_id][Stage.OPERATOR] = Judgement(passed, details={"rule": "operator"}, confirmed=passed)
    return _finish_with_prices(trial.case, trial.rulebook, trial.target, results_by_id)


def _judge_before_price(case: Case, rulebook: Rulebook, target: TargetPart) -> dict[int, dict[Stage, Judgement]]:
    """What each stage but the price says, by listing id."""
    results_by_id = {}
    for seen in case.listings:
        results = {}
        if seen.sighting.off_query:
            results[Stage.MECHANICAL] = _OFF_QUERY
        else:
            results[Stage.MECHANICAL] = rulebook.assess(seen.in_search, target)
        # A snippet is cut short and shows no condition, so the rules read the whole card too.
        if seen.on_card:
            results[Stage.CARD] = rulebook.assess(seen.on_card, target)
        held = case.history.decision_on(seen.id)
        if held and not _is_suspended(held, seen):
            results[Stage.OPERATOR] = _dealers_judgement(held)
        results_by_id[seen.id] = results

    of_texts = text_verdicts(case)
    of_photos = photo_verdicts(case)
    for listing_id, results in results_by_id.items():
        if listing_id in of_texts:
            results[Stage.AI] = of_texts[listing_id]
        if listing_id in of_photos:
            results[Stage.PHOTO] = of_photos[listing_id]
    return results_by_id


def _is_suspended(held: HeldDecision, seen: Seen) -> bool:
    """Whether the decision is set aside for now, as it would make an offer of what is reserved or has no real price."""
    makes_an_offer = held.decision.passed or held.decision.market
    if not makes_an_offer:
        return False
    if seen.is_reserved:
        return True
    offer = priced(seen.in_search, seen.price)
    return without_price(offer) is not None


def _dealers_judgement(held: HeldDecision) -> Judgement:
    decision = held.decision
    moved_to = None
    # A move confirms the listing in the other market, which no guess may do.
    if decision.market and not held.is_guess:
        moved_to = Market(decision.market)
        reason = f"moved to the {moved_to} market by the operator"
    elif decision.passed:
        reason = "passed by the operator"
    else:
        reason = "rejected by the operator"
    details = {"rule": "operator", "author": decision.author}
    return Judgement(decision.passed, reason, details, confirmed=decision.passed, market=moved_to)


def _finish_with_prices(
    case: Case, rulebook: Rulebook, target: TargetPart, results_by_id: Mapping[int, Results]
) -> Trial:
    """Judge the prices, and give each listing its verdict.

    The price comes last, because only the listings that all the other stages let stand may set the reference.
    """
    own_ids = _dealers_listings(case, rulebook)
    on_market = [seen for seen in case.listings if not seen.removed and seen.id not in own_ids]
    pricing = _judge_prices_in_own_market(case, on_market, results_by_id)
    rejections = pricing.rejections | _judge_prices_in_other_markets(case, on_market, results_by_id)
    listings = []
    for seen in case.listings:
        results = dict(results_by_id[seen.id])
        if seen.id in rejections:
            results[Stage.PRICE] = rejections[seen.id]
        verdict = _verdict(case, target, seen, results, is_own=seen.id in own_ids)
        listings.append(Judged(seen, results, verdict))
    return Trial(case, rulebook, target, listings, pricing)


def _dealers_listings(case: Case, rulebook: Rulebook) -> set[int]:
    """The ids of the dealer's own listings: those that any list gives, and those of a seller that is marked so."""
    own_ids = case.history.own_among(seen.id for seen in case.listings)
    for seen in case.listings:
        if rulebook.is_own(*seen.seller_names):
            own_ids.add(seen.id)
    return own_ids


def _judge_prices_in_own_market(case: Case, listings: Sequence[Seen], results_by_id: Mapping[int, Results]) -> Pricing:
    standing = []
    confirmed_ids = set()
    for seen in listings:
        results = results_by_id[seen.id]
        # As if the model, where it has not answered, had nothing against the listing.
        decided = {stage: judgement for stage, judgement in results.items() if judgement.passed is not None}
        _stage, deciding = deciding_result(decided)
        if deciding.passed:
            standing.append(seen)
        if deciding.confirmed:
            confirmed_ids.add(seen.id)
    return _judge_prices(standing, confirmed_ids, case.least_price)


def _judge_prices_in_other_markets(
    case: Case, listings: Sequence[Seen], results_by_id: Mapping[int, Results]
) -> dict[int, Judgement]:
    """The price rule's rejections in the two markets that are not the part's, each by its own reference."""
    own_market = case.market
    confirmed_by_market = defaultdict(list)
    for seen in listings:
        place = place_of(results_by_id[seen.id], own_market)
        if place.is_evident and place.market != own_market:
            confirmed_by_market[place.market].append(seen)
    rejections: dict[int, Judgement] = {}
    for confirmed in confirmed_by_market.values():
        confirmed_ids = {seen.id for seen in confirmed}
        pricing = _judge_prices(confirmed, confirmed_ids, case.least_price)
        rejections |= pricing.rejections
    return rejections


def _judge_prices(listings: Sequence[Seen], confirmed_ids: Set[int], least_price: int) -> Pricing:
    offers = [priced(seen.in_search, seen.price) for seen in listings]
    if settings.PRICE_REFERENCE == "dearest":
        return judge_by_dearest(offers, settings.PRICE_FLOOR_RATIO, least_price)
    return judge_by_confirmed(offers, confirmed_ids, settings.PRICE_FLOOR_RATIO, least_price)


def _verdict(case: Case, target: TargetPart, seen: Seen, results: Results, is_own: bool) -> Verdict:
    """What the answer keeps of one listing: the deciding stage's judgement, and the facts that were judged."""
    stage, deciding = deciding_result(results)
    place = place_of(results, case.market)
    price = seen.price
    # The dealer's own card is never loaded, so its price is the search's in any batch.
    price_is_old = case.is_cards_only and not (seen.card or is_own)
    photo = results.get(Stage.PHOTO)
    verdict = Verdict(
        id=seen.id,
        passed=deciding.passed,
        confirmed=None if deciding.passed is None else deciding.confirmed,
        rejected_by=_rejected_by(stage, deciding),
        reason=deciding.reason,
        details=deciding.details,
        shows_number=any(shows_number(offer, target.number) for offer in (seen.in_search, seen.on_card) if offer),
        is_own=is_own,
        market=place.market.value if place.market else None,
        is_evident=place.is_evident and not price_is_old,
        is_to_order=results[fullest_stage(results)].is_to_order,
        signals=_signals(results),
        price=price.amount,
        price_unit=price.unit,
        price_is_from=price.is_from,
        piece_price=price.of_one,
        price_is_old=price_is_old,
        card_id=seen.card.pk if seen.card else None,
        card_failed=seen.card_failed,
        removed=seen.removed,
        is_reserved=seen.is_reserved,
        photo=photo.details.get("seen", "") if photo else "",
        age=case.history.age_of(seen.id, case.search.pk),
    )
    if verdict.confirmed and price_is_old:
        return replace(verdict, confirmed=False, details={**deciding.details, "doubt": OLD_PRICE})
    return verdict


def _rejected_by(stage: Stage, deciding: Judgement) -> str:
    """The name of the stage that rejected the listing. Empty if none did."""
    if deciding.passed is not False:
        return ""
    # The price is judged apart from the text, but to a reader it is one of the mechanical rules.
    if stage == Stage.PRICE:
        return Stage.MECHANICAL.value
    return stage.value


def _signals(results: Results) -> tuple[Signal, ...]:
    """Every signal that fired: the search's, then the card's that say something more, then the price rule's."""
    signals = list(results[Stage.MECHANICAL].signals)
    if Stage.CARD in results:
        in_search = {(signal.name, signal.field) for signal in signals}
        for signal in results[Stage.CARD].signals:
            if (signal.name, signal.field) not in in_search:
                signals.append(signal)
    if Stage.PRICE in results:
        signals.append(Signal(results[Stage.PRICE].details["rule"]))
    return tuple(signals)
