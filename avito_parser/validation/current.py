"""Keeping each part's current answers: which search they rest on, when they are stale, and deriving them again."""

import hashlib
from collections.abc import Sequence
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, FilteredRelation, OuterRef, Q, QuerySet

from avito_parser.articles.models import OPEN_STATES, Article, ListRow, Part, PartList
from avito_parser.common.llm import Provider
from avito_parser.common.markets import Market
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.fleet import ai, database
from avito_parser.fleet.models import AISettings
from avito_parser.parsing.models import Search
from avito_parser.parsing.searches import counts_agree
from avito_parser.validation.answers import derive
from avito_parser.validation.cases import Measurement, current_case, measurements
from avito_parser.validation.models import Answer, Edition, StalePart
from avito_parser.validation.stored_rules import rules_edition

# Held shared while a current answer is derived, and alone while the answers that a seller is in are looked for.
ANSWERS_LOCK = "answers"
# A validator takes the first of so many of the oldest stale parts that no other validator holds.
_CLAIM_AMONG = 50


class _Scope(NamedTuple):
    """The options of a list that an answer depends on. A part has one current answer for each scope."""

    search_path: str
    least_price: int


def current_answers() -> QuerySet[Answer]:
    return Answer.objects.filter(article=None)


def answers_for(part_list: PartList) -> QuerySet[Answer]:
    """The current answers that this list reads, of its parts and of others."""
    return current_answers().filter(search_path=part_list.search_path, least_price=part_list.least_price or 0)


def rows_with_answers(part_list: PartList) -> QuerySet[ListRow]:
    """The list's rows, each joined to its current answer as `answer`."""
    is_current = Q(
        part__answers__article=None,
        part__answers__search_path=part_list.search_path,
        part__answers__least_price=part_list.least_price or 0,
    )
    return ListRow.objects.filter(part_list=part_list).alias(
        answer=FilteredRelation("part__answers", condition=is_current)
    )


def mark_stale(rows: QuerySet, column: str = "part") -> None:
    """Have the current answers derived again, for the parts that this column of the rows names."""
    select, params = database.sql_of(rows.order_by().values_list(column).distinct())
    database.execute(f"INSERT INTO validation_stalepart (part_id) {select}", *params)


def mark_unanswered(part_list: PartList) -> None:
    """Mark stale the list's parts that were searched for but have no answer for it, as after a change of options."""
    searched = Article.objects.filter(part=OuterRef("part"), search__path=part_list.search_path)
    answered = answers_for(part_list).filter(part=OuterRef("part"))
    with transaction.atomic(), database.without_nested_loops():
        mark_stale(part_list.rows.filter(Exists(searched.exclude(search__ended_at=None)), ~Exists(answered)))


def count_stale(part_list: PartList | None = None) -> int:
    """How many parts, of this list or of all, are waiting to be judged again."""
    notes = StalePart.objects.all()
    if part_list:
        notes = notes.filter(part__in=part_list.rows.values("part"))
    with transaction.atomic(), database.without_nested_loops():
        return notes.values("part").distinct().count()


def notice_edits() -> None:
    """Mark every answer stale if the rules' lists, or the model that the console names, have been edited."""
    model = AISettings.objects.values_list("base_url", "model").first() or ("", "")
    _notice("lists", [rules_edition(), *model])


def notice_program() -> None:
    """Mark every answer stale after an upgrade or a new setting. Only a start calls it, or two machines take turns."""
    used = (settings.PRICE_FLOOR_RATIO, settings.PRICE_REFERENCE, settings.CARD_MAX_AGE)
    _notice("program", [_judges_code(), *used, settings.AI_BASE_URL, settings.AI_MODEL])


@cache
def _judges_code() -> str:
    """A checksum of this package's code and data."""
    package = Path(__file__).parent
    checksum = hashlib.sha256()
    for path in sorted(package.rglob("*")):
        if path.suffix in (".py", ".toml"):
            checksum.update(path.read_bytes())
    return checksum.hexdigest()


def _notice(name: str, values: Sequence[object]) -> None:
    """Mark every answer stale if the values are not those last noted under this name."""
    digest = hashlib.sha256(repr(values).encode()).hexdigest()
    known = Edition.objects.filter(name=name, digest=digest)
    if known.exists():
        return
    with transaction.atomic():
        database.lock(database.FLEET_LOCK, shared=True)
        database.lock("editions")
        if not known.exists():
            Edition.objects.update_or_create(name=name, defaults={"digest": digest})
            mark_stale(Article.objects.exclude(state__in=OPEN_STATES).filter(search__ended_at__isnull=False))


def refresh_next() -> bool:
    """Derive one stale part's answers again. False if there is none. Call inside `worker.writing()`."""
    database.lock(ANSWERS_LOCK, shared=True)
    oldest = list(StalePart.objects.order_by("id").values_list("part", flat=True)[:_CLAIM_AMONG])
    part = Part.objects.filter(pk__in=oldest).select_for_update(skip_locked=True, no_key=True).first()
    if part:
        refresh_part(part)
    return part is not None


def refresh_part(part: Part) -> None:
    """Derive the part's current answers again. Call with the part's row locked."""
    # Its notes go first, so whatever happens meanwhile leaves a new one.
    database.delete_rows(StalePart.objects.filter(part=part))
    stored = {_Scope(old.search_path, old.least_price): old for old in current_answers().filter(part=part)}
    wanted = _wanted_scopes(part)
    provider = ai.terms().provider
    for scope in wanted | stored.keys():
        old = stored.get(scope)
        answer = current_answer(part, scope.search_path, scope.least_price, provider, old)
        if answer:
            answer.pk = old.pk if old else None
            answer.save()
        elif old:
            old.delete()


def _wanted_scopes(part: Part) -> set[_Scope]:
    """The scopes of the lists that hold the part."""
    rows = list(ListRow.objects.filter(part=part).values_list("part_list__search_path", "part_list__least_price"))
    if not rows:
        # A part that has left every list still has its page, which shows it as it was last searched for.
        searched = part.articles.filter(search__ended_at__isnull=False).order_by("-search__ended_at")
        rows = list(searched.values_list("search__path", "batch__least_price")[:1])
    return {_Scope(search_path, least_price or 0) for search_path, least_price in rows}


def current_answer(
    part: Part, search_path: str, least_price: int, provider: Provider, old: Answer | None = None
) -> Answer | None:
    """The unsaved answer as of now, or None if the part has no search to rest one on."""
    newest_first = measurements(part.pk, search_path)
    ended = [measurement for measurement in newest_first if measurement.article.state not in OPEN_STATES]
    if not ended:
        return None
    basis = _latest_trusted(ended)
    if basis.search.is_pruned:
        answer = _kept_figures(basis, least_price, old)
    else:
        answer, _trial = derive(current_case(basis.article, least_price, provider))
    if not answer:
        return None
    answer.search_problem = basis.search.problem
    later_doubt = ended[0].search.problem
    if later_doubt and not answer.search_problem:
        answer.search_problem = Problem(Code.LATER_SEARCH_IN_DOUBT, later_doubt)
    return answer


def _latest_trusted(newest_first: Sequence[Measurement]) -> Measurement:
    """The latest whole search. One in doubt counts if it bears out the one before it, or if there is no other."""
    for measurement, earlier in zip_longest(newest_first, newest_first[1:]):
        if measurement.search.is_whole:
            return measurement
        if earlier and _bears_out(measurement.search, earlier.search):
            return measurement
    return newest_first[0]


def _bears_out(search: Search, earlier: Search) -> bool:
    """Whether both searches are in doubt, and found about as much."""
    return bool(search.problem and earlier.problem) and counts_agree(search.found, earlier.found)


def _kept_figures(basis: Measurement, least_price: int, old: Answer | None) -> Answer | None:
    """The answer for a pruned search, which cannot be judged again: its figures as they last were."""
    if old and old.search_id == basis.search.pk:
        kept = old
    else:
        record = Answer.objects.filter(article=basis.article, least_price=least_price, found__isnull=False).first()
        if not record:
            return None
        kept = record
        kept.article = None
    market = basis.article.part.market
    if market != Market.NEW and getattr(kept, f"{market}_sellers") is None:
        # An earlier release priced every part as a new one.
        return None
    kept.verdicts = None
    for name in Answer.OF_SINGLE_LISTINGS:
        setattr(kept, name, [])
    return kept
