"""The addresses of a listing's photos, in the seller's order."""

import re
from collections.abc import Iterable

from django.conf import settings
from selectolax.lexbor import LexborHTMLParser, LexborNode

from avito_parser.parsing.pages.hydration import Data
from avito_parser.parsing.pages.markup import marker

_SLIDE = "slider-image/image-"
_ADDRESS = re.compile(r"https?://[!#-;=?-~]{1,600}")
_SIZE = re.compile(r"(\d{1,5})x\d{1,5}")
_CANDIDATE = re.compile(r"([^\s,]\S*)\s+(\d{1,5})w")
# Enough to see wear, and a third of the traffic of the largest.
_WANTED_WIDTH = 640


def photos_in_result(node: LexborNode) -> tuple[str, ...]:
    """A slide's marker names a thumbnail. Only the slides that have been drawn offer larger copies."""
    slides = node.css(f'[data-marker^="{_SLIDE}"]')
    found = _addresses(_large_copy(each.css_first("img")) or _thumbnail(each) for each in slides)
    images = node.css('img[itemprop="image"]')
    return found or _addresses(_large_copy(each) or each.attributes.get("src") for each in images)


def photos_on_card(tree: LexborHTMLParser, item: Data) -> tuple[str, ...]:
    """The markup has only the first at its full size."""
    frames = tree.css(marker("image-frame/image-wrapper"))
    shown = (each.attributes.get("data-url") or _source(each) for each in frames)
    return photos_in_json(item["imageUrls"]) or _addresses(shown)


def photos_in_json(images: Data) -> tuple[str, ...]:
    return _addresses(map(_nearest_size, images.entries()))


def _thumbnail(slide: LexborNode) -> str:
    return (slide.attributes["data-marker"] or "").removeprefix(_SLIDE)


def _large_copy(image: LexborNode | None) -> str:
    if image is None:
        return ""
    copies = _CANDIDATE.findall(image.attributes.get("srcset") or "")
    address, _width = min(copies, key=lambda copy: abs(int(copy[1]) - _WANTED_WIDTH), default=("", ""))
    return address


def _source(frame: LexborNode) -> str | None:
    return image.attributes.get("src") if (image := frame.css_first("img")) else None


def _nearest_size(image: Data) -> str:
    sizes = filter(None, map(_SIZE.fullmatch, image.value if isinstance(image.value, dict) else ()))
    best = min(sizes, key=lambda size: abs(int(size[1]) - _WANTED_WIDTH), default=None)
    return image[best[0]].text.replace("&amp;", "&") if best else ""


def _addresses(found: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(_ADDRESS.fullmatch, map(_absolute, filter(None, found)))))


def _absolute(address: str) -> str:
    if address.startswith("//"):
        return f"https:{address}"
    return settings.AVITO_BASE_URL + address if address.startswith("/") else address
