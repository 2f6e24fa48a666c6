from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ProxiesConfig(AppConfig):
    name = "avito_parser.proxies"
    verbose_name = _("Proxies")
