"""A page's schema.org items, which may refer to each other by "@id"."""

from typing import Any

from avito_parser.shops.pages.fields import address, without_label
from avito_parser.shops.pages.structured import Item, many, text, walk

# A reference has an "@id", and perhaps a "@type". An item with more keys is the thing itself.
_KEYS_OF_A_REFERENCE = 2


class Graph:
    """All of a page's JSON-LD, or all of its microdata. `base` is what its relative addresses start from."""

    def __init__(self, data: list[Any], base: str) -> None:
        self.data = data
        self.base = base
        self._by_id: dict[str, Item] = {}
        for item in walk(data):
            if "@id" in item and len(item) > _KEYS_OF_A_REFERENCE:
                self._by_id[text(item["@id"])] = item

    def children(self, item: Item, key: str) -> list[Item]:
        """The items under a key, with references followed."""
        values = many(item.get(key))
        return [self._followed(value) for value in values if isinstance(value, dict)]

    def _followed(self, item: Item) -> Item:
        if len(item) > _KEYS_OF_A_REFERENCE:
            return item
        reference = text(item.get("@id"))
        return self._by_id.get(reference, item)

    def brand(self, item: Item) -> str | None:
        """The brand's name, whether the brand is an item or plain text."""
        brands = self.children(item, "brand")
        return text(brands) or text(item.get("brand")) or None

    def url(self, item: Item) -> str | None:
        """The item's first usable address."""
        for link in many(item.get("url")):
            if not isinstance(link, str):
                continue
            if url := address(link.replace("&amp;", "&"), self.base):
                return url
        return None


def first_text(items: list[Item], key: str) -> str:
    """The text under a key, from the first of the items that has any."""
    return text([item.get(key) for item in items])


def first_code(items: list[Item], key: str) -> str | None:
    """The first SKU or part number under a key, without a label such as "Артикул:"."""
    return without_label(first_text(items, key)) or None


def element_of(item: Item) -> Any:
    """The HTML element that holds a microdata item. An item of JSON-LD has none."""
    element = item.get("@node")
    if hasattr(element, "xpath"):
        return element
    return None


def shown(item: Item, attribute: str) -> str | None:
    """What a visitor sees at a microdata item, from the attribute where `microdata.as_shown` has noted it."""
    element = element_of(item)
    if element is None:
        return None
    value: str | None = element.get(attribute)
    return value
