"""The stand-in site's pages: Avito's markers, and its traps, around made-up listings."""

import json
import secrets
import time
import zlib
from collections.abc import Sequence
from html import escape

from avito_parser.sandbox.market import Ad

PAGE_SIZE = 50
_DATE = '<p data-marker="item-date">2 дня назад</p>'
_RESERVED_IN_SEARCH = "<div><span>Забронировано</span></div>"
_RESERVED_ON_CARD = "<div><p>Товар зарезервирован</p></div>"
_SUBSTITUTES = [Ad(9_000_000_000 + index, f"Похожая деталь {index}", 900) for index in range(5)]


def document(body: str, title: str = "Объявления") -> str:
    # Like every real page, it holds the words that a careless check takes for a wall.
    scripts = '<script>var captcha = {retry: 429}</script><script src="/static/app.js"></script>'
    head = f'<meta charset="utf-8"><title>{escape(title)}</title>{scripts}'
    return f'<!DOCTYPE html><html lang="ru"><head>{head}</head><body>{body}</body></html>'


def _hashed(name: str) -> str:
    return f"{name}-{secrets.token_hex(3)}"


def _price_text(ad: Ad) -> str:
    return f"{ad.price:,} ₽ {ad.price_unit}".replace(",", "\u00a0").strip() if ad.price else "Цена не указана"


def _seller_link(ad: Ad) -> str:
    if not ad.seller:
        return ""
    profile = f"/brands/i{zlib.crc32(ad.seller.encode())}"
    return (
        f'<a href="{profile}?from=logo"></a><a href="{profile}"><p>{escape(ad.seller)}</p>'
        '<span data-marker="seller-info/score">4,8</span><p data-marker="seller-info/summary">120 отзывов</p></a>'
    )


def _slide(ad: Ad) -> str:
    """Two views of the part."""
    names = [f"{ad.id}{view}-{ad.photo}" for view in ("", "0") if ad.photo]
    return "".join(f'<li data-marker="slider-image/image-/photos/{name}.png"></li>' for name in names)


def item(ad: Ad) -> str:
    return (
        f'<div data-marker="item" data-item-id="{ad.id}" class="{_hashed("iva-item-root")}">'
        f'<meta itemprop="description" content="{escape(ad.description[:250])}">'
        f'<img src="/static/photo-{ad.id}.svg" loading="lazy" width="240" height="180" alt="">'
        f"{_slide(ad)}{_RESERVED_IN_SEARCH * ad.reserved}"
        f'<h2><a data-marker="item-title" href="/moskva/zapchasti/detal_{ad.id}">{escape(ad.title)}</a></h2>'
        f'<p data-marker="item-price"><meta itemprop="price" content="{ad.price or 0}">{_price_text(ad)}</p>'
        f'<div data-marker="item-location">{ad.city}</div>{_DATE}'
        f'<i data-marker="item-view/layout-icon"></i>{_seller_link(ad)}</div>'
    )


def search_body(found: Sequence[Ad], page: int, *, spill: bool = False) -> str:
    """With a carousel, a promoted repeat, substitutes after a short list, and a pager that never ends."""
    shown = list(found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE])
    padding = (
        f'<div class="{_hashed("items-extraTitle")}">Похоже на то, что вы ищете</div>{"".join(map(item, _SUBSTITUTES))}'
    )
    carousel = f'<div data-marker="itemsCarousel">{"".join(map(item, [*_SUBSTITUTES[:2], *found[-1:]]))}</div>'
    items = [item(ad) for ad in ([found[0]] if shown and page > 1 else []) + shown]
    inside, after = (items[:1], items[1:]) if spill else (items, [])
    current = f'<span data-marker="pagination-button/page({page})" aria-current="page">{page}</span>'
    return (
        '<div data-marker="page-title"><h1>Запчасти</h1>'
        + (
            f'<span data-marker="page-title/count">{len(found)}</span></div>'
            if found
            else "</div><h2>Ничего не найдено</h2>"
        )
        + f'<div data-marker="catalog-serp">{"".join(inside[:1])}{carousel * bool(shown)}{"".join(inside[1:])}</div>'
        + "".join(after)
        + padding * (len(shown) < PAGE_SIZE)
        + f'<nav data-marker="pagination-button">{current * bool(shown)}'
        + f'<a data-marker="pagination-button/nextPage" href="?p={page + 1}">Дальше</a></nav>'
    )


def card_body(ad: Ad, *, with_views: bool = True) -> str:
    views = f"{ad.views} просмотров" if with_views else ""
    stated = {
        "Состояние": ad.condition,
        "Производитель": ad.maker,
        "Тип запчасти": ad.part_type,
        "Доступность": ad.availability,
    }
    facts = "".join(f"<li><span>{name}: </span>{escape(value)}</li>" for name, value in stated.items() if value)
    return (
        f'<h1 data-marker="item-view/title-info">{escape(ad.title)}</h1><img src="/static/photo-{ad.id}.svg" alt="">'
        f'{_RESERVED_ON_CARD * ad.reserved}<div data-marker="item-view/item-price-container">'
        f'<span data-marker="item-view/item-price" content="{ad.price or 0}">{_price_text(ad)}</span></div>'
        f'<div data-marker="item-view/item-params"><ul>{facts}</ul></div>'
        '<div data-marker="item-view/item-params"><ul><li><span>Вид товара: </span>Запчасти</li></ul></div>'
        f'<div itemprop="address"><p>{ad.city}</p><p>Центральный район</p></div>'
        f'<div data-marker="item-view/item-description"><p>{escape(ad.description)}</p></div>'
        f'<span data-marker="item-view/item-id">№&nbsp;{ad.id}</span>'
        '<span data-marker="item-view/item-date"> · вчера в 13:55</span>'
        f'<span data-marker="item-view/total-views">{views}</span>'
        '<div data-marker="item-view/seller-info">'
        f'<div data-marker="seller-info/name">{escape(ad.seller or "")}</div></div>'
        f"<section>{item(_SUBSTITUTES[0])}</section>"
    )


def card_as_json(ad: Ad) -> str:
    listing: dict[str, object] = {
        "id": ad.id,
        "title": ad.title,
        "formattedPrice": {"value": ad.price},
        "description": f"<p>{escape(ad.description)}</p>",
        "address": ad.city,
        "sortFormatedDate": "вчера в 13:55",
        "isActive": not ad.removed,
    }
    listing["conditionParams"] = {"data": {"items": [{"title": "Состояние", "description": ad.condition}]}}
    advanced = {"Тип запчасти": ad.part_type, "Доступность": ad.availability}
    card = {
        "item": listing,
        "seller": {"name": ad.seller},
        "viewStat": {"totalViews": ad.views},
        "paramsBlock": {"items": [{"title": "Вид товара", "description": "Запчасти"}]},
        "advancedParamsBlock": {
            "items": [{"title": name, "descriptions": [value]} for name, value in advanced.items() if value]
        },
    }
    data = json.dumps({"loaderData": {"catalog-or-main-or-item": {"buyerItem": card}}})
    return f"<script>window.__staticRouterHydrationData = JSON.parse({_script_string(data)});</script>"


def dated_only_in_json(body: str, found: Sequence[Ad]) -> str:
    stamp = (time.time() - 2 * 86400) * 1000
    state = {
        "loaderData": {"data": {"catalog": {"items": [{"id": ad.id, "sortTimeStamp": int(stamp)} for ad in found]}}}
    }
    script = f'<script type="mime/invalid" data-mfe-state="true">{escape(json.dumps(state))}</script>'
    return body.replace(_DATE, "") + script


def _script_string(text: str) -> str:
    return json.dumps(text).replace("<", "\\u003c")


def skeleton(body: str) -> str:
    fill = f"setTimeout(() => app.innerHTML = {_script_string(body)}, 600)"
    return document(f'<div id="app"><div data-marker="catalog-serp"></div></div><script>{fill}</script>')


def streamed(body: str) -> str:
    return document('<template id="B:0"></template>') + f'<div hidden id="S:0">{body}</div><script></script>'


NOT_FOUND = document("<h1>Объявление не\u00a0посмотреть</h1>", "Ошибка 404")
NO_SUCH_PAGE = document("<h1>Такой страницы не\u00a0существует</h1>", "Ошибка 404. Страница не найдена")
CLOSED_WARNING = '<p data-marker="item-view/closed-warning">Объявление снято</p>'
