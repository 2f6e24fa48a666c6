from typing import Any

from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand
from avito_parser.proxies.checking import OK, check_proxies
from avito_parser.proxies.models import Proxy


class Command(ProductCommand):
    help = "Try the proxies that have served no page yet. No page is requested, and none is blocked."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--all", action="store_true", help="also those that have served pages")

    def handle(self, *args: Any, **options: Any) -> None:
        proxies = Proxy.objects.order_by("id")
        tried = check_proxies(proxies if options["all"] else proxies.filter(last_good_at=None))
        for proxy in tried:
            self.stdout.write(f"{proxy}\t{proxy.check_result}")
        working = sum(proxy.check_result == OK for proxy in tried)
        self.tell(f"Proxies tried: {len(tried)}. Working: {working}. Blocked ones and `direct` are never tried.")
