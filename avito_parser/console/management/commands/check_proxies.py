from typing import Any

from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand
from avito_parser.proxies.checking import OK, check_proxies, why_skipped
from avito_parser.proxies.models import Proxy


class Command(ProductCommand):
    help = "Try the proxies that have served no page yet. No page is requested, and none is blocked."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--all", action="store_true", help="also those that have served pages")

    def handle(self, *args: Any, **options: Any) -> None:
        reasons = {proxy: why_skipped(proxy, proven_too=options["all"]) for proxy in Proxy.objects.order_by("id")}
        tried = check_proxies(proxy for proxy, reason in reasons.items() if not reason)
        for proxy in tried:
            self.stdout.write(f"{proxy}\t{proxy.check_result.english}")
        for proxy, reason in reasons.items():
            if reason:
                self.stdout.write(f"{proxy}\tskipped: {reason.english}")
        working = sum(proxy.check_result == OK for proxy in tried)
        self.tell(f"Proxies tried: {len(tried)}. Working: {working}. Skipped: {len(reasons) - len(tried)}.")
