"""The stages that need no AI: the rules on a search's listings, the rules on their cards, and the operator's word."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from django.conf import settings
from django.db import transaction
from django.db.models import Q

from avito_parser.articles.models import Article, State
from avito_parser.fleet import database
from avito_parser.parsing.models import Finding, Snapshot
from avito_parser.parsing.pages.prices import price_of_one
from avito_parser.validation.models import Overruling, Stage, ValidationResult
from avito_parser.validation.rules.brands import Origin, infer_origin
from avito_parser.validation.rules.numbers import number_of, shows_number
from avito_parser.validation.rules.prices import judge_prices
from avito_parser.validation.rules.values import Judgement
from avito_parser.validation.stored_rules import load_rulebook, offer_in_search, offer_on_card
from avito_parser.validation.summaries import summarize
from avito_parser.validation.verdicts import record, refresh_verdicts


class SearchCheck:
    """Worked out first and saved apart, so that no transaction waits for the thinking."""

    def __init__(self, article: Article, findings: Sequence[Finding]) -> None:
        self._article, self._findings = article, findings
        rulebook, number = load_rulebook(), number_of(article.number)
        offers = [offer_in_search(finding) for finding in findings]
        self._origin = infer_origin(rulebook.brand_book, number, article.brand, offers)
        self._showing = [offer.id for offer in offers if shows_number(offer, number)]
        self._overruled = {
            each.listing_id: _judgement(each) for each in Overruling.objects.filter(number=article.normalized)
        }
        by_text = {offer.id: rulebook.judge(offer, number, self._origin) for offer in offers}
        standing = [offer for offer in offers if self._overruled.get(offer.id, by_text[offer.id]).passed]
        by_price, self._reference = judge_prices(standing, settings.PRICE_FLOOR_RATIO, article.batch.least_price or 0)
        self._judgements = {id: by_price.get(id, text) if text.passed else text for id, text in by_text.items()}

    def save(self, with_ai: bool) -> None:
        self._article.write(ai_checked=with_ai, reference_price=self._reference, origin=asdict(self._origin))
        self._article.findings.update(shows_number=Q(listing_id__in=self._showing) if self._showing else False)
        record(self._findings, Stage.OPERATOR, self._overruled)
        record(self._findings, Stage.MECHANICAL, self._judgements)


def check_cards(findings: Sequence[Finding]) -> None:
    """What the browser worker calls when a card has come, or will not."""
    judge_cards(findings)
    for article in {finding.article for finding in findings if finding.article}:
        summarize(article)


def judge_cards(findings: Iterable[Finding]) -> None:
    """A snippet is cut short and shows no condition, so the rules read the whole card too."""
    read = [(finding, finding.article, finding.card) for finding in findings if finding.article and finding.card]
    if not read:
        return
    rulebook = load_rulebook()
    for finding, article, card in read:
        number, offer = number_of(article.number), offer_on_card(finding, card)
        if article.batch.cards_only:
            _take_price(finding, card)
        if not finding.shows_number and shows_number(offer, number):
            Finding.objects.filter(pk=finding.pk).update(shows_number=True)
        record([finding], Stage.CARD, {offer.id: rulebook.judge(offer, number, Origin(**article.origin))})


def _take_price(finding: Finding, card: Snapshot) -> None:
    """With no search, the card's price is the only new one. Its unit is the search's unless the card names one."""
    unit = card.price_unit or finding.price_unit
    Finding.objects.filter(pk=finding.pk).update(
        price=card.price, price_unit=unit, piece_price=price_of_one(card.price, unit)
    )


@transaction.atomic
def overrule(finding: Finding, passed: bool | None, author: str) -> None:
    """Decide for this listing under this number, now and in later measurements. None hands it back to the rules."""
    if not finding.article:
        return
    database.lock(database.FLEET_LOCK)
    key = {"number": finding.article.normalized, "listing_id": finding.listing_id}
    Overruling.objects.filter(**key).delete()
    if passed is None:
        ValidationResult.objects.filter(finding=finding, stage=Stage.OPERATOR).delete()
        refresh_verdicts([finding])
    else:
        overruling = Overruling.objects.create(**key, passed=passed, author=author)
        record([finding], Stage.OPERATOR, {finding.listing_id: _judgement(overruling)})
    if finding.article.state not in (State.NEW, State.CATALOG_PARSING, State.FAILED):
        summarize(finding.article)


def _judgement(overruling: Overruling) -> Judgement:
    verb = "passed" if overruling.passed else "rejected"
    return Judgement(overruling.passed, f"{verb} by the operator", {"rule": "operator", "author": overruling.author})
