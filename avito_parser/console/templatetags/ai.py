"""The AI's state, for templates."""

from django import template

from avito_parser.fleet import ai

register = template.Library()


@register.simple_tag
def ai_is_on() -> bool:
    return ai.is_on()
