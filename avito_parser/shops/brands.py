"""The list of brands for a shop's module, which runs in an event loop and may not ask the database."""

from contextvars import ContextVar

from avito_parser.articles import brands
from avito_parser.common.brands import BrandList, built_in_list

_loaded: ContextVar[BrandList | None] = ContextVar("brands", default=None)


def load_brands() -> None:
    _loaded.set(brands.load_brands())


def loaded_brands() -> BrandList:
    return _loaded.get() or built_in_list()
