from django.apps import AppConfig
from django.db.models.signals import post_migrate


class ConsoleConfig(AppConfig):
    name = "avito_parser.console"

    def ready(self) -> None:
        from avito_parser.console.roles import update_read_only_group  # noqa: PLC0415

        post_migrate.connect(update_read_only_group, sender=self)
