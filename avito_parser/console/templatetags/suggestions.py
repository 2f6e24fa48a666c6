"""What a page says beside a suggested price."""

from django import template

from avito_parser.reports.columns import guard_of

register = template.Library()
register.filter("guard_words", guard_of)
