from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class LaunchConfig(AppConfig):
    name = "avito_parser.launch"
    verbose_name = _("Launch")
