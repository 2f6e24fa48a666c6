from typing import Any

from django.core.management import CommandParser

from avito_parser.articles.models import PartList
from avito_parser.common.commands import ProductCommand
from avito_parser.common.json import to_json
from avito_parser.console.list_facts import list_facts, watch_in_words


class Command(ProductCommand):
    help = "Show the lists, newest first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="one line of JSON, with each list's options")

    def handle(self, *args: Any, **options: Any) -> None:
        lists = [list_facts(each) for each in PartList.objects.order_by("-id")]
        if options["json"]:
            self.stdout.write(to_json(lists))
        elif lists:
            self.stdout.write("\n".join(map(_as_text, lists)))
        else:
            self.tell("There is no list yet. `import_articles FILE --list NAME` makes one.")


def _as_text(facts: dict[str, Any]) -> str:
    told = [f"rows {facts['rows']}", f"answered {facts['answered']}"]
    if facts["judging_left"]:
        told.append(f"left to judge {facts['judging_left']}")
    told += [f"batch {batch_id} is open" for batch_id in facts["open_batches"]]
    if facts["watch"]:
        told.append(watch_in_words(facts["watch"]))
    return f"{facts['name']}: {', '.join(told)}"
