"""The one function that judges an article from what is stored, and the stages that it goes through."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from django.conf import settings

from avito_parser.articles.models import Article, State
from avito_parser.common.brands import brand_key
from avito_parser.common.llm import Provider
from avito_parser.fleet import ai
from avito_parser.parsing.models import Finding
from avito_parser.parsing.pages.prices import price_of_one
from avito_parser.validation.ai_answers import text_verdicts
from avito_parser.validation.models import Overruling, Stage
from avito_parser.validation.photo_check import photo_verdicts
from avito_parser.validation.rules.numbers import number_of, shows_number
from avito_parser.validation.rules.prices import judge_by_confirmed, judge_by_dearest
from avito_parser.validation.rules.sought import Sought
from avito_parser.validation.rules.values import Judgement
from avito_parser.validation.stored_rules import load_rulebook, offer_in_search, offer_on_card
from avito_parser.validation.summaries import summarize
from avito_parser.validation.verdicts import Results

# By listing id.
_Judgements = Mapping[int, Judgement]
_OFF_QUERY = Judgement(False, "the site ignored the query", {"rule": "off_query"})


class Reading(NamedTuple):
    """What the text rules make of a search: the slow part of judging, which needs no transaction."""

    sought: Sought
    judgements: _Judgements


def read_search(article: Article, findings: Sequence[Finding]) -> Reading:
    rulebook, offers = load_rulebook(), [offer_in_search(finding) for finding in findings if not finding.off_query]
    sought = rulebook.learn(article.number, article.brand, article.name, offers)
    unasked = {finding.listing_id: _OFF_QUERY for finding in findings if finding.off_query}
    return Reading(sought, {offer.id: rulebook.assess(offer, sought) for offer in offers} | unasked)


@dataclass
class _Case:
    article: Article
    findings: Sequence[Finding]
    results: Results
    # Given the first time. Afterwards each text's judgement is itself stored, so it is worked out once.
    reading: Reading | None
    provider: Provider


def judge(article: Article, reading: Reading | None = None, provider: Provider | None = None) -> Sequence[Finding]:
    """Bring every verdict and figure up to date, and return the findings. Call with the article's row locked.

    `provider` names the model whose answers are current. A validator gives the one that it asks.
    """
    findings = list(article.findings.select_related("card").order_by("id"))
    if not (reading or article.sought):
        reading = read_search(article, findings)
    if reading:
        article.sought, article.origin = reading.sought.as_json(), asdict(reading.sought.origin)
    case = _Case(article, findings, Results(findings), reading, provider or ai.terms().provider)
    rulebook = load_rulebook()
    for finding in findings:
        _take_newest_price(finding)
        seen = filter(None, (finding, finding.card))
        finding.is_own = rulebook.is_own(*(name for each in seen for name in (each.seller, each.seller_id)))
    for stage, check in _STAGES:
        case.results.replace(stage, check(case))
    case.results.save()
    article.save(update_fields=["ai_checked", "sought", "origin", "reference_price", "floor_price"])
    # Until the model's first answers are in, the figures are unknown, which is not the same as none.
    if article.state != State.VALIDATING or not any(finding.awaits_ai for finding in findings):
        summarize(article)
    return findings


def _take_newest_price(finding: Finding) -> None:
    """A card may be older than the search. Its unit is the search's unless it names one."""
    if not (card := finding.card):
        return
    if card.seen_at > finding.seen_at and (card.price or finding.price_is_old):
        finding.price, finding.price_is_from = card.price, card.price_is_from
        finding.price_unit = card.price_unit or finding.price_unit
        finding.piece_price = price_of_one(finding.price, finding.price_unit)
    finding.price_is_old = False


def _by_text(case: _Case) -> _Judgements:
    if not case.reading:
        return case.results.of(Stage.MECHANICAL)
    for finding in case.findings:
        finding.shows_number = shows_number(offer_in_search(finding), number_of(case.article.number))
    return case.reading.judgements


def _by_model(case: _Case) -> _Judgements:
    """The model's stored answers. Between two judgings the validator asks about the listings left undecided."""
    refusals = {id: said for id, said in case.results.of(Stage.AI).items() if said.passed is None}
    return refusals | text_verdicts(case.article, case.findings, case.provider)


def _by_card(case: _Case) -> _Judgements:
    """A snippet is cut short and shows no condition, so the rules read the whole card too."""
    judgements = {} if case.reading else case.results.of(Stage.CARD)
    unread = [(each, each.card) for each in case.findings if each.card and each.listing_id not in judgements]
    if unread:
        rulebook, sought = load_rulebook(), Sought.from_json(case.article.number, case.article.sought)
        for finding, card in unread:
            offer = offer_on_card(finding, card)
            finding.shows_number = finding.shows_number or shows_number(offer, number_of(case.article.number))
            judgements[offer.id] = rulebook.assess(offer, sought)
    return judgements


def _by_photo(case: _Case) -> _Judgements:
    """The photo check's verdicts so far. The validator adds one between two judgings."""
    return photo_verdicts(case.article, case.findings, case.provider, case.results.of(Stage.PHOTO))


def _by_operator(case: _Case) -> _Judgements:
    said = Overruling.objects.filter(number=case.article.normalized, brand__in=["", brand_key(case.article.brand)])
    return {each.listing_id: each.judgement for each in said.order_by("brand")}


def _is_on_market(finding: Finding) -> bool:
    return not (finding.removed or finding.is_own)


def _by_price(case: _Case) -> _Judgements:
    """Last, because only the listings that all the others let stand may set the reference."""
    article = case.article
    verdicts = [(each, case.results.verdict_before_price(each)) for each in case.findings if _is_on_market(each)]
    offers = [offer_in_search(finding) for finding, verdict in verdicts if verdict.passed]
    limits = settings.PRICE_FLOOR_RATIO, article.batch.least_price or 0
    if settings.PRICE_REFERENCE == "dearest":
        pricing = judge_by_dearest(offers, *limits)
    else:
        pricing = judge_by_confirmed(offers, {each.listing_id for each, said in verdicts if said.confirmed}, *limits)
    article.reference_price, article.floor_price = pricing.reference, pricing.floor
    return pricing.rejections


_STAGES: list[tuple[Stage, Callable[[_Case], _Judgements]]] = [
    (Stage.MECHANICAL, _by_text),
    (Stage.AI, _by_model),
    (Stage.CARD, _by_card),
    (Stage.PHOTO, _by_photo),
    (Stage.OPERATOR, _by_operator),
    (Stage.PRICE, _by_price),
]
