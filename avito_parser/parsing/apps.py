from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ParsingConfig(AppConfig):
    name = "avito_parser.parsing"
    verbose_name = _("Listings")
