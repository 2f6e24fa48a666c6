"""The model's stored answers, which are the only source of its word.

An answer belongs to the model and the question that gave it. Any other is old, and confirms nothing. For a part in the
market `new`, its rejection stands until the listing is asked about again. In the others it says nothing, since it may
have been given to a question about the new original.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from avito_parser.articles.models import State
from avito_parser.common.markets import Market
from avito_parser.parsing.models.listings import photos_of
from avito_parser.validation import ai
from avito_parser.validation.cases import Case, Seen
from avito_parser.validation.models import AIAnswer
from avito_parser.validation.rules.values import Judgement

# What came of a look at the photos, as a judgement's `seen`. The model passed them, as real or as stock pictures:
FINE = "fine"
CATALOGUE = "catalogue"
# Or there is no answer, since the photos could not be had or the model would not look:
MISSING = "missing"
REFUSED = "refused"


class Question(NamedTuple):
    """What tells one question about a listing from another."""

    listing_id: int
    # A digest of what stays the same through a measurement: the instructions, the part, the listing's text.
    wording: str
    # A digest of the listing as it stands, with what may change meanwhile: its price or its photos.
    fingerprint: str


class Recalled(NamedTuple):
    """A stored answer, and whether today's model gave it to today's question."""

    answer: AIAnswer
    is_current: bool


@dataclass(frozen=True)
class AIAnswers:
    """The answers of one kind about a case's part, as they count for its model."""

    kind: AIAnswer.Kind
    case: Case

    def text_question(self, seen: Seen) -> Question:
        text = [seen.in_search.title, seen.in_search.description]
        return self._question(seen.id, wording=[ai.INSTRUCTIONS, *text], state=[*text, seen.in_search.price])

    def photo_question(self, listing_id: int, addresses: Sequence[str]) -> Question:
        return self._question(listing_id, wording=[ai.PHOTO_INSTRUCTIONS], state=list(addresses))

    def _question(self, listing_id: int, wording: list[Any], state: list[Any]) -> Question:
        wanted = self.case.wanted
        part = [wanted.name, ai.market_and_numbers(wanted)]
        whole_wording = [self.case.provider.base_url, *part, *wording]
        return Question(listing_id, digest(whole_wording), digest(state))

    def stored(self) -> dict[int, list[AIAnswer]]:
        """The answers about each of the case's listings that has any, newest first."""
        ids = [seen.id for seen in self.case.listings]
        answers = AIAnswer.objects.filter(part=self.case.article.part_id, listing_id__in=ids, kind=self.kind)
        newest_first = defaultdict(list)
        for answer in answers.order_by("-created_at", "-id"):
            newest_first[answer.listing_id].append(answer)
        return newest_first

    def recall(
        self, stored: Mapping[int, Sequence[AIAnswer]], question_of: Callable[[Seen], Question], exactly: bool
    ) -> dict[int, Recalled]:
        """The answer that counts for each listing, by its id. With `exactly`, one of another fingerprint is old."""
        recalled = {}
        for seen in self.case.listings:
            if seen.id not in stored:
                continue
            chosen = self._choose(question_of(seen), stored[seen.id], exactly)
            if chosen.is_current or self.case.market == Market.NEW:
                recalled[seen.id] = chosen
        return recalled

    def _choose(self, question: Question, newest_first: Sequence[AIAnswer], exactly: bool) -> Recalled:
        """The answer to this very question, else the latest in the same wording, else the latest of all."""
        model = self.case.provider.model
        alike = [answer for answer in newest_first if answer.model == model and answer.wording == question.wording]
        for answer in alike:
            if answer.fingerprint == question.fingerprint:
                return Recalled(answer, is_current=True)
        if alike and not exactly:
            return Recalled(alike[0], is_current=True)
        return Recalled(newest_first[0], is_current=False)

    def about_pictures(self, question: Question, pictures: str) -> AIAnswer | None:
        """The answer to this question about the same photos under other addresses."""
        of_listing = AIAnswer.objects.filter(part=self.case.article.part_id, listing_id=question.listing_id)
        return of_listing.filter(model=self.case.provider.model, wording=question.wording, pictures=pictures).first()

    def remember(self, judgements: Mapping[Question, Judgement], pictures: str = "") -> None:
        AIAnswer.objects.bulk_create(
            AIAnswer(
                kind=self.kind,
                part_id=self.case.article.part_id,
                model=self.case.provider.model,
                pictures=pictures,
                passed=bool(judgement.passed),
                confirmed=judgement.confirmed,
                reason=judgement.reason,
                **question._asdict(),
            )
            for question, judgement in judgements.items()
        )


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def text_verdicts(case: Case) -> dict[int, Judgement]:
    """What the stored answers say of the listings' texts, by id. One that is left out has yet to be asked about."""
    article = case.article
    answers = AIAnswers(AIAnswer.Kind.TEXT, case)
    is_off = article.ai_checked is False
    # Only a new measurement or judging pays for old answers again: a card or a decision does not.
    asks_again = case.is_open and article.state == State.VALIDATING and not is_off
    verdicts = {}
    if not is_off:
        for refused_id, reason in article.unanswered_texts.items():
            verdicts[int(refused_id)] = Judgement(None, reason, {"rule": "safety_block"})

    recalled = answers.recall(answers.stored(), answers.text_question, exactly=asks_again)
    for listing_id, (answer, is_current) in recalled.items():
        if asks_again and not is_current:
            continue
        if is_off and answer.passed:
            continue
        verdicts[listing_id] = ai.judgement_of(answer.passed, answer.reason, answer.confirmed and is_current)
    return verdicts


def remember_text_verdicts(case: Case, verdicts: Mapping[int, Judgement]) -> None:
    answers = AIAnswers(AIAnswer.Kind.TEXT, case)
    judgements = {}
    for seen in case.listings:
        if seen.id in verdicts:
            judgements[answers.text_question(seen)] = verdicts[seen.id]
    answers.remember(judgements)


def photo_verdicts(case: Case) -> dict[int, Judgement]:
    """What the stored answers say of the listings' photos, by id, with the article's looks that came to nothing."""
    failures = {int(listing_id): failure for listing_id, failure in case.article.unanswered_photos.items()}
    verdicts = {listing_id: _passed_look(failure) for listing_id, failure in failures.items()}
    checks_photos = bool(case.article.batch.photo_limit)
    for listing_id, (answer, is_current) in _recall_about_photos(case, checks_photos).items():
        if answer.passed:
            if is_current and checks_photos:
                verdicts[listing_id] = _passed_look(answer.reason or FINE)
            continue
        details: dict[str, Any] = {"rule": "photo"}
        if not is_current and listing_id in failures:
            details["seen"] = failures[listing_id]
        elif not is_current and case.is_open:
            details["old"] = True
        verdicts[listing_id] = Judgement(False, answer.reason, details)
    return verdicts


def _recall_about_photos(case: Case, checks_photos: bool) -> dict[int, Recalled]:
    answers = AIAnswers(AIAnswer.Kind.PHOTO, case)
    stored = answers.stored()
    addresses = photos_of(stored) if checks_photos else {}

    def question_of(seen: Seen) -> Question:
        return answers.photo_question(seen.id, addresses.get(seen.id, []))

    return answers.recall(stored, question_of, exactly=checks_photos and case.is_open)


def _passed_look(outcome: str) -> Judgement:
    """The judgement of a look at the photos that found nothing against the listing, or came to nothing."""
    return Judgement(True, "", {"rule": "photo", "seen": outcome})
