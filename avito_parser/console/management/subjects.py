"""The flags by which a command is told its list or its batch."""

from typing import Any

from django.core.management import CommandParser

from avito_parser.articles.lists import find_list
from avito_parser.batches.remeasuring import Subject
from avito_parser.batches.submitting import find_batch
from avito_parser.common.commands import whole_number


def add_subject_arguments(parser: CommandParser) -> None:
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("--list", metavar="NAME", help="a list, as of now")
    subject.add_argument("--batch", type=whole_number, metavar="ID", help="by default the newest")


def find_subject(options: dict[str, Any]) -> Subject:
    return find_batch(options["batch"]) if options["list"] is None else find_list(options["list"])
