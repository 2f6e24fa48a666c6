from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ValidationConfig(AppConfig):
    name = "avito_parser.validation"
    verbose_name = _("Rules")
