"""Links in the pages that a list and a batch share."""

from typing import Any
from urllib.parse import urlencode

from django import template
from django.urls import reverse

from avito_parser.articles.models import Article, ListRow
from avito_parser.console.subjects import subject_url
from avito_parser.console.templatetags.parts import part_url

register = template.Library()
register.simple_tag(subject_url, name="subject_url")


@register.simple_tag(takes_context=True)
def row_url(context: Any, row: Article | ListRow) -> str:
    """The page of a report's row, which leads back to the same rows."""
    address = reverse("part", args=[row.pk]) if isinstance(row, Article) else part_url(row)
    back = context["request"].GET.dict()
    if (route := context["tab"].route) != "report":
        back["tab"] = route
    query = urlencode(back)
    if not query:
        return address
    return f"{address}{'&' if '?' in address else '?'}{urlencode({'back': query})}"
