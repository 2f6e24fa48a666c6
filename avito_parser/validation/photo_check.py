"""The photo check: the model looks at the offer that gives the lowest price, and at the next if that one falls."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import Any

from avito_parser.common.llm_errors import LLMError, SafetyBlock, TooLarge
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.fleet import ai
from avito_parser.parsing.models import Listing
from avito_parser.parsing.photos import Photo, require_photo
from avito_parser.validation import ai_state
from avito_parser.validation.ai import PHOTO_INSTRUCTIONS, ids_in, names_other_ids, read_reply
from avito_parser.validation.ai_answers import CATALOGUE, MISSING, REFUSED, AIAnswers, digest
from avito_parser.validation.ai_bounds import BoundedModel
from avito_parser.validation.cases import Case, Seen
from avito_parser.validation.judging import Trial
from avito_parser.validation.models import AIAnswer
from avito_parser.validation.rules.values import Judgement
from avito_parser.validation.verdicts import Stage

PHOTOS_PER_REQUEST = 2
TOKENS_PER_PHOTO = 1120
_TEXT_TOKENS = 500
_LONGEST_TITLE = 200


def next_to_look_at(trial: Trial) -> Seen | None:
    """The cheapest confirmed offer if it has not been looked at, or a cheaper one that an old answer rejects."""
    article = trial.case.article
    if not (article.batch.photo_limit and article.ai_checked) or article.batch.skips_ai:
        return None
    fallen = 0
    for seen, results, verdict in trial.cheapest_first():
        if fallen >= article.batch.photo_limit:
            break
        if not (verdict.piece_price and verdict.is_on_market):
            continue
        if verdict.rejected_by == Stage.PHOTO:
            if verdict.details.get("old"):
                return seen
            fallen += 1
        elif verdict.confirmed:
            if Stage.PHOTO not in results and Stage.OPERATOR not in results:
                return seen
            if not verdict.is_to_order:
                break
            # A suggested price follows the next one.
            fallen += 1
    return None


def look_at(case: Case, seen: Seen, part: dict[str, Any], model: BoundedModel) -> str | None:
    """Store the model's answer about the photos, or return why there is none. `part` tells it what to look for.

    Raises PhotoUnavailable if a photo may be had later.
    """
    listing = Listing.objects.filter(pk=seen.id).first() or Listing(search_photos=[], card_photos=[])
    # A card's are large, while a search may have given only thumbnails, which show no wear.
    photos = _photos(listing.card_photos or listing.search_photos)
    if not photos:
        return MISSING
    answers = AIAnswers(AIAnswer.Kind.PHOTO, case)
    question = answers.photo_question(seen.id, listing.photos)
    pictures = digest([hashlib.sha256(photo.data).hexdigest() for photo in photos])
    if earlier := answers.about_pictures(question, pictures):
        judgement = Judgement(earlier.passed, earlier.reason)
    else:
        title = seen.in_search.title[:_LONGEST_TITLE]
        data = {**part, "listings": [{"id": seen.id, "title": title}]}
        spend = partial(ai_state.count_tokens, case.article)
        try:
            reply = model.ask(PHOTO_INSTRUCTIONS, data, spend, photos)
        except (SafetyBlock, TooLarge):
            return REFUSED
        judgement = _judgement_in(reply, seen.id)
        model.was_useful()
    answers.remember({question: judgement}, pictures)
    return None


def _photos(addresses: Sequence[str]) -> list[Photo]:
    """The first photos that exist, as many as a request holds."""
    wanted = PHOTOS_PER_REQUEST
    if most_tokens := ai.terms().request_tokens:
        room = (most_tokens - _TEXT_TOKENS) // TOKENS_PER_PHOTO
        wanted = max(1, min(room, wanted))
    photos = []
    for address in addresses:
        if photo := require_photo(address):
            photos.append(photo)
        if len(photos) == wanted:
            break
    return photos


def _judgement_in(reply: dict[str, Any], listing_id: int) -> Judgement:
    """What the reply says of the listing's photos. One that names other ids clears no photo."""
    judgement = read_reply(reply, {listing_id}).get(listing_id)
    if judgement and not judgement.passed:
        return judgement
    is_muddled = names_other_ids(reply, {listing_id}) or reply.get("rejected")
    if not is_muddled:
        if str(listing_id) in ids_in(reply, "catalogue_ids"):
            return Judgement(True, CATALOGUE)
        if judgement:
            return Judgement(True)
    raise LLMError(Problem(Code.PHOTO_LEFT_OUT))
