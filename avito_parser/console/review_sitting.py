"""One person's way through a list's review queue: what they have skipped, what they can undo, and where they are."""

import secrets
import time
from typing import NamedTuple

from django.core.cache import cache
from django.http import HttpRequest

from avito_parser.articles.models import PartList

SKIP, ON_LISTING, ON_SELLER = "skip", "listing", "seller"
_MOST_STEPS = 50
_SECONDS_AT_A_PART = 120

# A part's id and a listing's.
Pair = tuple[int, int]


class Step(NamedTuple):
    """Something that can be undone."""

    # An undo names its step, so that a request that is sent twice undoes only one.
    token: str
    kind: str
    # The listing's title or the seller's name.
    subject: str
    part_id: int = 0
    listing_id: int = 0
    decision_id: int = 0

    @property
    def pair(self) -> Pair:
        return self.part_id, self.listing_id


class Sitting:
    """It is kept in the login's session, so two people who share an account have one each."""

    def __init__(self, request: HttpRequest, part_list: PartList) -> None:
        self._session = request.session
        self._key = f"review-{part_list.pk}"
        stored = self._session.get(self._key, {})
        self.skipped: list[Pair] = [(part_id, listing_id) for part_id, listing_id in stored.get("skipped", [])]
        self._steps = [Step(*step) for step in stored.get("steps", [])]

    @property
    def last_step(self) -> Step | None:
        return self._steps[-1] if self._steps else None

    def note(self, kind: str, subject: str, pair: Pair = (0, 0), decision_id: int = 0) -> None:
        self._steps.append(Step(secrets.token_hex(4), kind, subject, *pair, decision_id))
        self._save()

    def skip(self, pair: Pair, title: str) -> None:
        if pair not in self.skipped:
            self.skipped.append(pair)
            self.note(SKIP, title, pair)

    def drop_last_step(self) -> None:
        step = self._steps.pop()
        if step.kind == SKIP:
            self.skipped.remove(step.pair)
        self._save()

    def bring_back_skipped(self) -> None:
        self.skipped = []
        self._steps = [step for step in self._steps if step.kind != SKIP]
        self._save()

    def _save(self) -> None:
        self._session[self._key] = {"skipped": self.skipped, "steps": self._steps[-_MOST_STEPS:]}

    def stay_at(self, part_id: int) -> None:
        """Tell colleagues which part is on this screen. It is only a hint, kept in the web server's memory."""
        places = self._places() | {self._session.session_key: (part_id, time.monotonic())}
        cache.set(self._key, places, _SECONDS_AT_A_PART)

    def parts_of_colleagues(self) -> set[int]:
        return {part_id for key, (part_id, _at) in self._places().items() if key != self._session.session_key}

    def _places(self) -> dict[str | None, tuple[int, float]]:
        since = time.monotonic() - _SECONDS_AT_A_PART
        return {key: (part_id, at) for key, (part_id, at) in cache.get(self._key, {}).items() if at > since}
