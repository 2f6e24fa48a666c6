"""A page's base address and the page that follows it."""

import re
from collections.abc import Iterator
from urllib.parse import urldefrag, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from avito_parser.shops.pages.fields import address, clean, text_of

_NEXT_WORDS = re.compile(
    r"(next( page)?|след(\.|ующая)?( страница)?|далее|дальше|впер[её]д|(показать|загрузить) ещ[её]|weiter"
    r"|nächste( seite)?|(page )?suivante?|(página )?siguiente|próxim[ao]|successiv[ao]|volgende|następna)[ »›>→]*"
)
_ARROWS = ("›", ">", "→", "»", ">>")
_NOT_PRODUCTS = re.compile(
    r"(?<!p)review|comment|otzyv|bewertung|carousel|slider|swiper|slick|gallery|breadcrumb", re.I
)
_PAGER = re.compile(r"pagin|pager|paging|pages|page-?nav|page-numbers", re.I)
_PAGE_NUMBER = re.compile(r"(?:[?&](?:p|pg|page\w*|seite)=|[/_-]page[/_-]?)(\d{1,6})(?!\d)", re.I)


def base_of(tree: LexborHTMLParser, url: str) -> str:
    base = tree.css_first("base[href]")
    return (address(base.attributes.get("href"), url) if base else None) or url


def next_page(tree: LexborHTMLParser, url: str, guess: bool = True) -> str | None:
    """The link marked as next, or with `guess` the one that looks like it."""
    base = base_of(tree, url)
    for link in _candidates(tree, url, guess):
        target = address(link.attributes.get("href"), base)
        if not target:
            continue
        target = urldefrag(target).url
        parts = urlsplit(target)
        elsewhere = _NOT_PRODUCTS.search(parts.path + parts.query) and not _NOT_PRODUCTS.search(url)
        if target != urldefrag(url).url and not elsewhere and not _NOT_PRODUCTS.search(_surroundings(link)):
            return target
    return None


def _candidates(tree: LexborHTMLParser, url: str, guess: bool) -> Iterator[LexborNode]:
    yield from tree.css('link[rel~="next" i], a[rel~="next" i]')
    if not guess:
        return
    current = _page_number(url) or 1
    links = [
        (link, text_of(link).lower(), number)
        for link in tree.css("a[href]")
        if (number := _page_number(link.attributes.get("href") or "")) or _PAGER.search(_surroundings(link))
    ]
    links = [each for each in links if not each[2] or each[2] > current]
    for link, text, _ in links:
        labels = (text, *(clean(link.attributes.get(name)).lower() for name in ("title", "aria-label")))
        if any(map(_NEXT_WORDS.fullmatch, labels)) or "next" in _surroundings(link, 2).lower():
            yield link
    yield from (link for link, text, number in links if number == current + 1 and text == str(number))
    for arrow in _ARROWS:
        yield from (link for link, text, _ in links if text == arrow)


def _page_number(url: str) -> int | None:
    match = _PAGE_NUMBER.search(url)
    return int(match[1]) if match else None


def _surroundings(link: LexborNode, depth: int = 5) -> str:
    """The classes and ids of a link and of what holds it."""
    names = []
    node: LexborNode | None = link
    for _ in range(depth):
        if node is None or node.tag in ("body", "head", "html"):
            break
        names += [node.attributes.get("class") or "", node.attributes.get("id") or ""]
        node = node.parent
    return " ".join(names)
