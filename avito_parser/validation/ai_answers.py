"""The model's stored answers, which are the only source of its word.

An answer belongs to the model and the question that gave it. Any other is old: its rejection stands until the listing
is asked about again, and it confirms nothing.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Q

from avito_parser.articles.models import Article, State
from avito_parser.common.brands import brand_key
from avito_parser.common.llm import Provider
from avito_parser.parsing.models import Finding
from avito_parser.validation import ai
from avito_parser.validation.models import AIAnswer
from avito_parser.validation.rules.values import Judgement


class Question(NamedTuple):
    """What tells one question about a listing from another."""

    listing_id: int
    # A digest of what stays the same through a measurement: the instructions, the part's name, the listing's text.
    wording: str
    # A digest of the listing as it stands, with what may change meanwhile: its price or its photos.
    fingerprint: str


class Recalled(NamedTuple):
    answer: AIAnswer
    is_current: bool


@dataclass(frozen=True)
class Answers:
    """The answers of one kind about one article's part, as they count for this provider's model."""

    kind: AIAnswer.Kind
    article: Article
    provider: Provider

    def question(self, listing_id: int, wording: list[Any], state: list[Any]) -> Question:
        article = self.article
        return Question(
            listing_id,
            digest([self.provider.base_url, article.name, *wording]),
            digest([article.normalized, article.brand.casefold(), listing_id, *state]),
        )

    def recall(self, questions: Sequence[Question], exactly: bool) -> dict[int, Recalled]:
        """The answer that counts for each listing, by its id. With `exactly`, one of another fingerprint is old."""
        listing_of = {each.fingerprint: each.listing_id for each in questions}
        same_listing = Q(
            number=self.article.normalized, brand=brand_key(self.article.brand), listing_id__in=listing_of.values()
        )
        stored = AIAnswer.objects.filter(same_listing | Q(fingerprint__in=listing_of), kind=self.kind)
        newest_first = defaultdict(list)
        for answer in stored.order_by("-created_at", "-id"):
            newest_first[answer.listing_id or listing_of[answer.fingerprint]].append(answer)
        return {
            each.listing_id: self._choose(each, newest_first[each.listing_id], exactly)
            for each in questions
            if each.listing_id in newest_first
        }

    def _choose(self, question: Question, newest_first: Sequence[AIAnswer], exactly: bool) -> Recalled:
        asked = (self.provider.model, question.wording)
        own = [each for each in newest_first if (each.model, each.wording) == asked]
        for answer in own:
            if answer.fingerprint == question.fingerprint:
                return Recalled(answer, is_current=True)
        if own and not exactly:
            return Recalled(own[0], is_current=True)
        return Recalled(newest_first[0], is_current=False)

    def about_pictures(self, question: Question, pictures: str) -> AIAnswer | None:
        """The answer to this question about the same photos under other addresses."""
        part = AIAnswer.objects.filter(number=self.article.normalized, brand=brand_key(self.article.brand))
        asked = part.filter(listing_id=question.listing_id, model=self.provider.model, wording=question.wording)
        return asked.filter(pictures=pictures).first()

    def remember(self, said: Mapping[Question, Judgement], pictures: str = "") -> None:
        answers = [
            AIAnswer(
                kind=self.kind,
                number=self.article.normalized,
                brand=brand_key(self.article.brand),
                model=self.provider.model,
                pictures=pictures,
                passed=bool(judgement.passed),
                confirmed=judgement.confirmed,
                reason=judgement.reason,
                **question._asdict(),
            )
            for question, judgement in said.items()
        ]
        # In one order, so that two validators cannot deadlock.
        answers.sort(key=lambda answer: answer.fingerprint)
        AIAnswer.objects.bulk_create(answers, ignore_conflicts=True)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def text_verdicts(article: Article, findings: Sequence[Finding], provider: Provider) -> dict[int, Judgement]:
    """What the stored answers say of these listings' texts, by id. One that is left out has yet to be asked about."""
    answers = Answers(AIAnswer.Kind.TEXT, article, provider)
    # Only a new measurement or judging pays for old answers again: a card or an overruling does not.
    asks_again = bool(article.ai_checked) and article.state == State.VALIDATING
    questions = [_text_question(answers, finding) for finding in findings]
    verdicts = {}
    for listing_id, (answer, is_current) in answers.recall(questions, exactly=asks_again).items():
        if not is_current and asks_again:
            continue
        if answer.passed and not article.ai_checked:
            continue
        verdicts[listing_id] = ai.judgement_of(answer.passed, answer.reason, answer.confirmed and is_current)
    return verdicts


def remember_text_verdicts(
    article: Article, findings: Sequence[Finding], provider: Provider, verdicts: Mapping[int, Judgement]
) -> None:
    answers = Answers(AIAnswer.Kind.TEXT, article, provider)
    answered = [finding for finding in findings if finding.listing_id in verdicts]
    answers.remember({_text_question(answers, finding): verdicts[finding.listing_id] for finding in answered})


def _text_question(answers: Answers, finding: Finding) -> Question:
    text = [finding.title, finding.snippet]
    return answers.question(finding.listing_id, [ai.INSTRUCTIONS, *text], [*text, finding.piece_price])
