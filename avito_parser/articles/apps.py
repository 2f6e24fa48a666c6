from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ArticlesConfig(AppConfig):
    name = "avito_parser.articles"
    verbose_name = _("Part numbers")
