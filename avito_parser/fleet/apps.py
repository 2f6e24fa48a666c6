from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class FleetConfig(AppConfig):
    name = "avito_parser.fleet"
    verbose_name = _("Workers")
