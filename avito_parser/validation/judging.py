"""The judge: from a case to a verdict on each of its listings. It stores nothing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.conf import settings

from avito_parser.common.markets import Market
from avito_parser.validation.ai_answers import photo_verdicts, text_verdicts
from avito_parser.validation.cases import Case, Seen, priced
from avito_parser.validation.history import Held
from avito_parser.validation.markets import place_of
from avito_parser.validation.rules.numbers import shows_number
from avito_parser.validation.rules.prices import Pricing, judge_by_confirmed, judge_by_dearest, without_price
from avito_parser.validation.rules.rulebook import Rulebook
from avito_parser.validation.rules.target import TargetPart
from avito_parser.validation.rules.values import Judgement, Signal
from avito_parser.validation.stored_rules import load_rulebook
from avito_parser.validation.verdicts import AWAITED, OLD_PRICE, Results, Stage, Verdict, deciding_result, fullest_stage

_OFF_QUERY = Judgement(False, "the site ignored the query", {"rule": "off_query"})


class Judged(NamedTuple):
    """A listing, what each stage said of it, and what that comes to."""

    seen: Seen
    results: Results
    verdict: Verdict


@dataclass(frozen=True)
class Trial:
    """A judged case."""

    case: Case
    rulebook: Rulebook
    target: TargetPart
    listings: list[Judged]
    pricing: Pricing

    @property
    def awaits_ai(self) -> bool:
        return any(each.verdict.awaits_ai for each in self.listings)

    @property
    def awaits_cards(self) -> bool:
        return any(each.seen.awaits_card for each in self.listings)

    def cheapest_first(self) -> list[Judged]:
        """Those with no price come last. Equal prices keep the search's order."""
        return sorted(self.listings, key=lambda each: (each.verdict.piece_price is None, each.verdict.piece_price))


def judge(case: Case) -> Trial:
    rulebook = load_rulebook()
    relevant = tuple(seen.in_search for seen in case.listings if not seen.sighting.off_query)
    target = rulebook.learn(case.wanted, relevant)
    results = _before_price(case, rulebook, target)
    if case.article.ai_checked and not case.is_current:
        for said in results.values():
            said.setdefault(Stage.AI, AWAITED)
    return _with_prices(case, rulebook, target, results)


def judge_alike(trial: Trial, listings: Sequence[Seen]) -> Trial:
    """An earlier search's listings, by the judge of this trial, so that the two differ only as the market does.

    An offer that is in both gets today's card and the model's word of today, though it keeps its earlier price.
    """
    case = replace(trial.case, listings=listings, is_current=True)
    results = _before_price(case, trial.rulebook, trial.target)
    for today in trial.listings:
        for id in results.keys() & {today.seen.id, *trial.case.history.earlier_ids(today.seen.id)}:
            later_stages = {stage: said for stage, said in today.results.items() if stage in _OF_THE_LISTING}
            if today.seen.is_reserved and today.seen.on_card:
                # That it is reserved today says nothing of then.
                unreserved = replace(today.seen.on_card, is_reserved=False)
                later_stages[Stage.CARD] = trial.rulebook.assess(unreserved, trial.target)
            of_then = {stage: said for stage, said in results[id].items() if stage not in _OF_THE_LISTING}
            results[id] = of_then | later_stages
    return _with_prices(case, trial.rulebook, trial.target, results)


def judge_as_if(trial: Trial, listing_id: int, passed: bool) -> Trial:
    """The same case, had the dealer confirmed or rejected this listing."""
    results: dict[int, dict[Stage, Judgement]] = {}
    for listing in trial.listings:
        results[listing.seen.id] = {stage: said for stage, said in listing.results.items() if stage != Stage.PRICE}
    results[listing_id][Stage.OPERATOR] = Judgement(passed, details={"rule": "operator"}, confirmed=passed)
    return _with_prices(trial.case, trial.rulebook, trial.target, results)


_OF_THE_LISTING = (Stage.AI, Stage.CARD, Stage.PHOTO)


def _before_price(case: Case, rulebook: Rulebook, target: TargetPart) -> dict[int, dict[Stage, Judgement]]:
    """What each stage but the price says, by listing id."""
    results = {}
    for seen in case.listings:
        in_search = _OFF_QUERY if seen.sighting.off_query else rulebook.assess(seen.in_search, target)
        results[seen.id] = {Stage.MECHANICAL: in_search}
        # A snippet is cut short and shows no condition, so the rules read the whole card too.
        if seen.on_card:
            results[seen.id][Stage.CARD] = rulebook.assess(seen.on_card, target)
        held = case.history.decision_on(seen.id)
        if held and not _is_suspended(held, seen):
            results[seen.id][Stage.OPERATOR] = _dealers_word(held)
    for stage, read in ((Stage.AI, text_verdicts), (Stage.PHOTO, photo_verdicts)):
        for listing_id, said in read(case).items():
            if listing_id in results:
                results[listing_id][stage] = said
    return results


def _is_suspended(held: Held, seen: Seen) -> bool:
    """The dealer's word on what a thing is makes no offer of it while it is reserved or has no real price."""
    makes_an_offer = held.decision.passed or bool(held.decision.market)
    return makes_an_offer and (seen.is_reserved or without_price(priced(seen.in_search, seen.price)) is not None)


def _dealers_word(held: Held) -> Judgement:
    decision = held.decision
    details = {"rule": "operator", "author": decision.author}
    # A move confirms the listing in the other market, which no guess may do.
    moved_to = Market(decision.market) if decision.market and not held.is_guess else None
    reason = f"{'passed' if decision.passed else 'rejected'} by the operator"
    if moved_to:
        reason = f"moved to the {moved_to} market by the operator"
    return Judgement(decision.passed, reason, details, confirmed=decision.passed, market=moved_to)


def _with_prices(case: Case, rulebook: Rulebook, target: TargetPart, results: Mapping[int, Results]) -> Trial:
    """The price comes last, because only the listings that all the other stages let stand may set the reference."""
    own = _own_listings(case, rulebook)
    on_market = [seen for seen in case.listings if not seen.removed and seen.id not in own]
    pricing = _judge_own_prices(case, on_market, results)
    rejections = pricing.rejections | _judge_other_prices(case, on_market, results)
    listings = []
    for seen in case.listings:
        said = dict(results[seen.id])
        if seen.id in rejections:
            said[Stage.PRICE] = rejections[seen.id]
        listings.append(Judged(seen, said, _verdict(case, target, seen, said, is_own=seen.id in own)))
    return Trial(case, rulebook, target, listings, pricing)


def _own_listings(case: Case, rulebook: Rulebook) -> set[int]:
    """The dealer's: those of a seller that is marked so, and those whose id any list gives."""
    by_id = case.history.own_among(seen.id for seen in case.listings)
    return by_id | {seen.id for seen in case.listings if rulebook.is_own(*seen.seller_names)}


def _judge_own_prices(case: Case, listings: Sequence[Seen], results: Mapping[int, Results]) -> Pricing:
    standing = []
    confirmed = set()
    for seen in listings:
        # As if the model, where it has not answered, had nothing against the listing.
        decided = {stage: said for stage, said in results[seen.id].items() if said.passed is not None}
        _stage, said = deciding_result(decided)
        if said.passed:
            standing.append(seen)
        if said.confirmed:
            confirmed.add(seen.id)
    return _judge_prices(standing, confirmed, case.least_price)


def _judge_other_prices(case: Case, listings: Sequence[Seen], results: Mapping[int, Results]) -> dict[int, Judgement]:
    """The price rule's rejections in the two markets that are not the part's, each by its own reference."""
    own_market = case.market
    by_market = defaultdict(list)
    for seen in listings:
        market, is_evident = place_of(results[seen.id], own_market)
        if is_evident and market != own_market:
            by_market[market].append(seen)
    rejections: dict[int, Judgement] = {}
    for evident in by_market.values():
        rejections |= _judge_prices(evident, {seen.id for seen in evident}, case.least_price).rejections
    return rejections


def _judge_prices(listings: Sequence[Seen], confirmed: Set[int], least_price: int) -> Pricing:
    offers = [priced(seen.in_search, seen.price) for seen in listings]
    if settings.PRICE_REFERENCE == "dearest":
        return judge_by_dearest(offers, settings.PRICE_FLOOR_RATIO, least_price)
    return judge_by_confirmed(offers, confirmed, settings.PRICE_FLOOR_RATIO, least_price)


def _verdict(case: Case, target: TargetPart, seen: Seen, results: Results, is_own: bool) -> Verdict:
    stage, said = deciding_result(results)
    # The price is judged apart from the text, but to a reader it is one of the mechanical rules.
    rejected_by = Stage.MECHANICAL if stage == Stage.PRICE else stage
    # The dealer's own card is never loaded, so its price is the search's in any batch.
    price_is_old = case.is_cards_only and not (seen.card or is_own)
    photo = results.get(Stage.PHOTO)
    place = place_of(results, case.market)
    verdict = Verdict(
        id=seen.id,
        passed=said.passed,
        confirmed=None if said.passed is None else said.confirmed,
        rejected_by=rejected_by.value if said.passed is False else "",
        reason=said.reason,
        details=said.details,
        shows_number=any(shows_number(offer, target.number) for offer in (seen.in_search, seen.on_card) if offer),
        is_own=is_own,
        market=place.market and place.market.value,
        is_evident=place.is_evident and not price_is_old,
        is_to_order=results[fullest_stage(results)].is_to_order,
        signals=_signals(results),
        price=seen.price.amount,
        price_unit=seen.price.unit,
        price_is_from=seen.price.is_from,
        piece_price=seen.price.of_one,
        price_is_old=price_is_old,
        card_id=seen.card.pk if seen.card else None,
        card_failed=seen.card_failed,
        removed=seen.removed,
        is_reserved=seen.is_reserved,
        photo=photo.details.get("seen", "") if photo else "",
        age=case.history.age_of(seen.id, case.search.pk),
    )
    if verdict.confirmed and price_is_old:
        return replace(verdict, confirmed=False, details={**said.details, "doubt": OLD_PRICE})
    return verdict


def _signals(results: Results) -> tuple[Signal, ...]:
    """The search's, then the card's that say something more, then the price rule's."""
    signals = list(results[Stage.MECHANICAL].signals)
    if Stage.CARD in results:
        in_search = {(signal.name, signal.field) for signal in signals}
        signals += [signal for signal in results[Stage.CARD].signals if (signal.name, signal.field) not in in_search]
    if Stage.PRICE in results:
        signals.append(Signal(results[Stage.PRICE].details["rule"]))
    return tuple(signals)
