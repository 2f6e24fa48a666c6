"""What a visitor sees on a product's card: no hidden notices, and no prices struck out."""

import re
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborNode

from avito_parser.shops.pages.fields import clean, text_of
from avito_parser.shops.pages.prices import SIGN, written_price
from avito_parser.shops.pages.wording import noticed_stock

Test = Callable[[LexborNode], bool]

_MOST_PIECES = 50
# Such classes as "old-price", "price__old" and "oldPrice", but not "has-old-price" or "bold".
_OLD = re.compile(
    r"(?!.*\b(?:has|with|no)[-_])(?:.*[-_]|.*price)?"
    r"(?:old|crossed|line-?through|strike\w*|struck|was|compare[-_]?at|compare(?=[-_]?price)|(?<=price--)compare)"
    r"(?:$|[-_]|price)",
    re.I,
)
# A regular price is an old one only beside a reduced one.
_REGULAR = re.compile(r"(?:regular|base|original|list|full)[-_]*price|price.*[-_](?:regular|base|original|full)$", re.I)
_REDUCED = re.compile(r"sale|special|new|current|final|actual|discount|promo", re.I)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_HIDING_CLASS = re.compile(
    r"(?:is-|u-|uk-|js-|visually-?|.*--)?hidden|hide|d-none|invisible|sr-only|screen-reader-text"
)
_SHOWN_WHEN_WIDE = re.compile(r"d-(?:sm|md|lg|xl)-(?!none)|(?:sm|md|lg|xl):(?:block|flex|inline)")
_KOPECKS_CLASS = re.compile(r"kop|cop[ei]|cents?\b|penn|fraction|decimal", re.I)
_KOPECKS = re.compile(rf"[.,]? ?(\d\d)(?: ?коп\w*\.?)?( ?(?:{SIGN}).*)?", re.I)
_ROUBLES = re.compile(rf"(.*\d) ?[.,]?( ?(?:{SIGN}))? ?", re.I)
_SIGN_BEFORE = re.compile(r"(?:^|[^\d ]) ?((?:US)?[$€£]|\b[A-Z]{3})$")
_SIGN_AFTER = re.compile(SIGN, re.I)


def is_hidden(node: LexborNode) -> bool:
    if node.tag in ("script", "style", "template", "noscript") or "hidden" in node.attributes:
        return True
    if _HIDING_STYLE.search(node.attributes.get("style") or ""):
        return True
    classes = _classes(node)
    return any(map(_HIDING_CLASS.fullmatch, classes)) and not any(map(_SHOWN_WHEN_WIDE.match, classes))


def is_within(node: LexborNode | None, holder: LexborNode, test: Test) -> bool:
    """Whether the test holds for a node, or for anything between it and its holder."""
    while node and node.mem_id != holder.mem_id:
        if node.is_element_node and test(node):
            return True
        node = node.parent
    return False


def shown_lines(holder: LexborNode, skip: Test = is_hidden) -> list[str]:
    return [text_of(node) for node in _texts(holder, skip)]


def shown_stock(card: LexborNode) -> bool | None:
    return noticed_stock(shown_lines(card, _is_beside_the_point))


def standing_prices(nodes: list[LexborNode], card: LexborNode) -> list[LexborNode]:
    """Of a card's price elements, those that are not old prices, the visible ones first."""
    standing = [node for node in nodes if not is_within(node, card, _is_old)]
    return sorted(standing, key=lambda node: is_within(node, card, is_hidden))


def price_text(price: LexborNode) -> str:
    """An element's standing price as one would type it, with kopecks or a sign that stand just outside it."""
    nodes = list(_texts(price, lambda node: _is_old(node) or is_hidden(node))) or list(_texts(price, _is_old))
    if not nodes:
        return ""
    following = _neighbour(price, "next")
    if following and _is_marked_as_kopecks(following):
        nodes += _texts(following, is_hidden)
    text = ""
    for node in nodes[:_MOST_PIECES]:
        text = _joined(text, node)
    return text if _SIGN_AFTER.search(text) else clean(f"{text} {sign_beside(price)}")


def sign_beside(price: LexborNode) -> str:
    """The currency sign just before or after an element."""
    node = price
    # A wrapper with no other text is part of the price.
    while node.parent and not (_neighbour(node, "prev") or _neighbour(node, "next")):
        if "itemscope" in node.parent.attributes:
            break
        node = node.parent
    following = _neighbour(node, "next")
    if following and _is_marked_as_kopecks(following):
        following = _neighbour(following, "next")
    after = text_of(following)
    if (sign := _SIGN_AFTER.match(after)) and not re.match(r"[$€£¥] ?\d", after):
        return sign[0]
    sign = _SIGN_BEFORE.search(text_of(_neighbour(node, "prev")))
    return sign[1] if sign and _SIGN_AFTER.search(sign[1]) else ""


def _joined(text: str, node: LexborNode) -> str:
    """A price's text so far with its next piece. Figures in different elements must not run together."""
    piece = text_of(node)
    is_footnote = len(piece) == 1 and piece.isdigit() and node.parent is not None and node.parent.tag == "sup"
    if is_footnote:
        return text
    roubles = _ROUBLES.fullmatch(text)
    kopecks = _KOPECKS.fullmatch(piece)
    is_marked = node.parent is not None and _is_marked_as_kopecks(node.parent)
    if roubles and kopecks and (is_marked or not roubles[2]) and not re.search(r"[.,]\d\d$", roubles[1]):
        return f"{roubles[1]},{kopecks[1]}{kopecks[2] or roubles[2] or ''}"
    if re.search(r"\d[.,]$", text) or (re.search(r"\d$", text) and re.match(r"[.,]", piece)):
        return text + piece
    if re.search(r"\d ?\d{3}$", text) and re.match(r"\d", piece):
        return f"{text} | {piece}"
    return f"{text} {piece}".lstrip()


def _texts(holder: LexborNode, skip: Test) -> Iterator[LexborNode]:
    for node in holder.traverse(include_text=True):
        if node.is_text_node and text_of(node) and not is_within(node, holder, skip):
            yield node


def _neighbour(node: LexborNode, side: str) -> LexborNode | None:
    """The nearest sibling that shows any text."""
    each: LexborNode | None = getattr(node, side)
    while each and not (text_of(each) and (each.is_text_node or (each.is_element_node and not is_hidden(each)))):
        each = getattr(each, side)
    return each


def _classes(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").split()


def _is_marked_as_kopecks(node: LexborNode) -> bool:
    if not node.is_element_node or not _KOPECKS.fullmatch(text_of(node)):
        return False
    return node.tag in ("sup", "small") or any(map(_KOPECKS_CLASS.search, _classes(node)))


def _is_old(node: LexborNode) -> bool:
    if node.tag in ("s", "del", "strike") or "line-through" in (node.attributes.get("style") or ""):
        return True
    if any(map(_OLD.match, _classes(node))):
        return True
    if not node.parent or not any(map(_REGULAR.search, _classes(node))):
        return False
    others = (each for each in node.parent.iter() if each.is_element_node and each.mem_id != node.mem_id)
    return any(map(_is_reduced, others))


def _is_reduced(node: LexborNode) -> bool:
    is_named_so = node.tag == "ins" or any(map(_REDUCED.search, _classes(node)))
    return is_named_so and not is_hidden(node) and written_price(text_of(node)) is not None


def _is_beside_the_point(node: LexborNode) -> bool:
    """What says nothing of this product's stock: hidden text, descriptions, reviews and other products."""
    if is_hidden(node) or node.tag == "select":
        return True
    if node.attributes.get("itemprop") in ("description", "review", "additionalProperty"):
        return True
    return (node.attributes.get("itemtype") or "").endswith("Product")
