"""The addresses of a listing's photos, in the seller's order."""

import re
from collections.abc import Iterable

from django.conf import settings
from selectolax.lexbor import LexborHTMLParser, LexborNode

from avito_parser.parsing.pages.hydration import Data
from avito_parser.parsing.pages.markup import marker

_SLIDE = "slider-image/image-"
# Printable ASCII with no space, double quote or angle bracket.
_ADDRESS = re.compile(r"https?://[!#-;=?-~]{1,600}")
# A key of an image in the JSON: "640x480".
_SIZE = re.compile(r"(?P<width>\d{1,5})x\d{1,5}")
# An address and its width in a `srcset`: "https://… 472w".
_SRCSET_ENTRY = re.compile(r"([^\s,]\S*)\s+(\d{1,5})w")
# Enough to see wear, and a third of the traffic of the largest.
_WANTED_WIDTH = 640


def photos_in_result(node: LexborNode) -> tuple[str, ...]:
    """The photos of a search result. Only the slides that have been drawn offer more than a thumbnail."""
    of_slides = []
    for slide in node.css(f'[data-marker^="{_SLIDE}"]'):
        of_slides.append(_large_copy(slide.css_first("img")) or _thumbnail(slide))
    if photos := _usable(of_slides):
        return photos

    of_images = []
    for image in node.css('img[itemprop="image"]'):
        of_images.append(_large_copy(image) or image.attributes.get("src"))
    return _usable(of_images)


def photos_on_card(tree: LexborHTMLParser, item: Data) -> tuple[str, ...]:
    """The photos of a card, by its JSON if it can be, since the markup has only the first at its full size."""
    if photos := photos_in_json(item["imageUrls"]):
        return photos
    frames = tree.css(marker("image-frame/image-wrapper"))
    return _usable(_photo_in_frame(frame) for frame in frames)


def photos_in_json(images: Data) -> tuple[str, ...]:
    return _usable(_nearest_size(image) for image in images.entries())


def _thumbnail(slide: LexborNode) -> str:
    """The address that ends a slide's marker."""
    name = slide.attributes["data-marker"] or ""
    return name.removeprefix(_SLIDE)


def _large_copy(image: LexborNode | None) -> str:
    """The address in the image's `srcset` whose width is nearest to the wanted one."""
    if image is None:
        return ""
    copies = _SRCSET_ENTRY.findall(image.attributes.get("srcset") or "")
    if not copies:
        return ""
    address, _width = min(copies, key=lambda copy: _misfit(copy[1]))
    return address


def _photo_in_frame(frame: LexborNode) -> str | None:
    if address := frame.attributes.get("data-url"):
        return address
    if image := frame.css_first("img"):
        return image.attributes.get("src")
    return None


def _nearest_size(image: Data) -> str:
    """Of an image's addresses by size, that whose width is nearest to the wanted one."""
    if not isinstance(image.value, dict):
        return ""
    widths = {}
    for key in image.value:
        if size := _SIZE.fullmatch(key):
            widths[key] = size["width"]
    if not widths:
        return ""
    nearest = min(widths, key=lambda key: _misfit(widths[key]))
    return image[nearest].text.replace("&amp;", "&")


def _misfit(width: str) -> int:
    return abs(int(width) - _WANTED_WIDTH)


def _usable(addresses: Iterable[str | None]) -> tuple[str, ...]:
    """The addresses that can be loaded, each absolute and once."""
    absolute = [_absolute(address) for address in addresses if address]
    well_formed = [address for address in absolute if _ADDRESS.fullmatch(address)]
    return tuple(dict.fromkeys(well_formed))


def _absolute(address: str) -> str:
    if address.startswith("//"):
        return f"https:{address}"
    if address.startswith("/"):
        return settings.AVITO_BASE_URL + address
    return address
