"""A part's page: as of now, or as one batch recorded it."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.articles.brands import load_brands
from avito_parser.articles.models import OPEN_STATES, Article, ListRow, OtherNumber, Part, PartList
from avito_parser.articles.parts import Catalogue
from avito_parser.batches.outcomes import NOT_MEASURED
from avito_parser.batches.pruning import pruning_notice
from avito_parser.batches.remeasuring import Subject
from avito_parser.batches.watch_turns import refresh_rows
from avito_parser.common.markets import Market
from avito_parser.common.part_numbers import number_key
from avito_parser.common.text import one_line
from avito_parser.console.once import once
from avito_parser.console.templatetags.parts import part_url
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.fleet.database import snapshot
from avito_parser.parsing.models import Listing
from avito_parser.parsing.models.listings import photos_of
from avito_parser.parsing.photos import fetch_photo
from avito_parser.reports.columns import outcome_in_market
from avito_parser.reports.listings import Listed, listings_of
from avito_parser.reports.markets import offers_by_market
from avito_parser.reports.parts import (
    charted,
    history_of,
    in_other_markets,
    meaning_of,
    rows_in_lists,
    unlisted_row,
    written_prices_of,
)
from avito_parser.reports.reasons import PHOTO_NOTES
from avito_parser.reports.rows import report_rows
from avito_parser.reports.shop_offers import lookup_in_words, offers_with_history
from avito_parser.reports.spread import price_spread
from avito_parser.validation.decisions import decide_on_listing
from avito_parser.validation.history import read_history
from avito_parser.validation.models import Answer, StalePart

_LISTINGS_ON_A_PAGE = 200
_VERDICTS = {"pass": True, "reject": False, "undo": None}


@allowed_to("articles.view_article")
@snapshot(Article)  # The figures above and the listings below are of one search, even as a newer one lands.
def part_now(request: HttpRequest, number: str, brand: str, market: str = Market.NEW) -> HttpResponse:
    list_id = request.GET.get("list", "")
    part = _part_named(one_line(number), one_line(brand), Market(market), list_id)
    if not part:
        # The number may stand under other brands or in other markets, and if it does not, that page says so.
        return redirect(reverse("find", query={"q": number}))
    in_lists = rows_in_lists(part)
    asked_for = [(each, row) for each, row in in_lists if str(each.pk) == list_id]
    answered = [(each, row) for each, row in in_lists if row.answer_id]
    part_list, row = next(iter(asked_for + answered + in_lists), None) or (None, unlisted_row(part))
    query = QueryDict(request.GET.get("back", ""))
    return _part_page(
        request,
        part,
        part_list,
        row,
        in_lists=in_lists,
        back=part_list and reverse("list", args=[part_list.pk], query=query, fragment=f"part-{row.pk}"),
        way_to_now=f"?{request.GET.urlencode()}",
        target=meaning_of(part, row.search_id),
        is_being_measured=part.articles.filter(state__in=OPEN_STATES).exists(),
        is_stale=StalePart.objects.filter(part=part).exists(),
        pruned=_("This search's listings were pruned to save space. The figures stay until it is measured again."),
    )


def _part_named(number: str, brand: str, market: Market, list_id: str) -> Part | None:
    """As an upload's row would be read, so an address outlives a merge. With no brand, the list's own part is meant."""
    of_number = ListRow.objects.filter(part__number_key=number_key(number)).values_list("part", "part_list")
    in_list = {part_id for part_id, part_list_id in of_number if str(part_list_id) == list_id}
    known = Catalogue([number], load_brands(), preferred=in_list).known(number, brand, market)
    return known or Part.objects.filter(number_key=number_key(number), brand_key=brand, market=market).first()


@allowed_to("articles.view_article")
@snapshot(Article)
def part_as_recorded(request: HttpRequest, article_id: int) -> HttpResponse:
    article = get_object_or_404(Article.objects.select_related("batch__part_list", "part"), pk=article_id)
    batch = article.batch
    query = QueryDict(request.GET.get("back", ""))
    return _part_page(
        request,
        article.part,
        batch,
        report_rows(batch).get(pk=article_id),
        batch=batch,
        in_lists=rows_in_lists(article.part),
        back=reverse("report", args=[batch.pk], query=query, fragment=f"part-{article_id}"),
        way_to_now=f"?list={batch.part_list_id}",
        pruned=pruning_notice(batch),
    )


def _part_page(request: HttpRequest, part: Part, subject: Subject | None, row: Any, **context: Any) -> HttpResponse:
    """`row` is the part's in the report of the subject. A part that is on no list has no subject."""
    listings = listings_of(row)
    shown = Paginator(sorted(listings, key=_best_first), _LISTINGS_ON_A_PAGE).get_page(request.GET.get("page"))
    past = read_history(part.pk, row.search_id)
    decisions = {each.verdict.id: held.decision for each in shown if (held := past.decision_on(each.verdict.id))}
    history = history_of(part)
    written = written_prices_of(part)
    if subject and subject.shop_days is not None:
        context |= {
            "has_shops": True,
            "shop_offers": offers_with_history(subject, row),
            "shop_lookup": lookup_in_words(row),
        }
    return page(
        request,
        "part",
        row.number,
        lasting=part,
        part=row,
        subject=subject,
        outcome=outcome_in_market(row.outcome or NOT_MEASURED, part.market),
        markets=offers_by_market(row),
        twins=in_other_markets(part),
        other_numbers=part.other_numbers.order_by("id"),
        number_kinds=OtherNumber.Kind.choices,
        answer=Answer.objects.filter(pk=row.answer_id).values("measured_at").first(),
        shown=shown,
        listings=[(*each, decisions.get(each.verdict.id), PHOTO_NOTES.get(each.verdict.photo)) for each in shown],
        cheapest_photos=photos_of(filter(None, [row.cheapest_listing])).get(row.cheapest_listing),
        spread=price_spread(row, listings),
        records=history[::-1],
        history=charted(history, subject.search_path if subject else row.search_path, written),
        written_prices=written,
        now=timezone.now(),
        **context,
    )


def _best_first(listed: Listed) -> tuple[Any, ...]:
    """Passed, rejected, undecided. Within each, the offers come first, and the cheapest of them."""
    verdict = listed.verdict
    price = verdict.piece_price or float("inf")
    return verdict.passed is None, not verdict.passed, verdict.removed, not verdict.confirmed, price


@allowed_to("articles.view_batch", cacheable=True)
def photo(request: HttpRequest, listing_id: int, place: int) -> HttpResponse:
    """Through us, so that the dealer's own address never reaches the site."""
    addresses = get_object_or_404(Listing, pk=listing_id).photos[place : place + 1]
    if not (found := next(map(fetch_photo, addresses), None)):
        return HttpResponse(status=404)
    return HttpResponse(found.data, found.content_type, headers={"Cache-Control": "private, max-age=3600"})


@allowed_to("validation.add_overruling")
@require_POST
def decide_listing(request: HttpRequest, part_id: int, listing_id: int) -> HttpResponse:
    """It leads to the part as of now, where the decision shows. A batch's record never changes."""
    part = get_object_or_404(Part, pk=part_id)
    word = request.POST.get("verdict", "")
    if word not in _VERDICTS:
        return HttpResponseBadRequest()
    passed = _VERDICTS[word]
    if passed is not None and not part.articles.filter(search__sightings__listing=listing_id).exists():
        raise Http404
    decide_on_listing(part, listing_id, passed, request.user.get_username())
    messages.success(request, _("The decision is taken back.") if passed is None else _("The decision is saved."))
    return back_to_part(request, part, f"#listing-{listing_id}")


@allowed_to("articles.add_batch")
@require_POST
@once
def refresh_part(request: HttpRequest, list_id: int, part_id: int) -> HttpResponse:
    part_list = get_object_or_404(PartList, pk=list_id)
    part = get_object_or_404(Part, pk=part_id)
    if not refresh_rows(part_list, part_list.rows.filter(part=part)):
        messages.warning(request, _("There is nothing of that kind to measure again."))
    return back_to_part(request, part)


def back_to_part(request: HttpRequest, part: Part, anchor: str = "") -> HttpResponse:
    """To the part as of now, with the list and the way back that the request names."""
    query = request.GET.copy()
    # With no brand in the address, a list that has the number under another part would lead to that one.
    if query.get("list", "") not in map(str, part.rows.values_list("part_list", flat=True)):
        query.pop("list", None)
    return redirect(f"{part_url(part)}?{query.urlencode()}{anchor}")
