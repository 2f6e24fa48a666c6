from avito_parser.validation.judging import Trial
from avito_parser.validation.models import Answer


def note_named_numbers(answer: Answer, trial: Trial) -> None:
    """The further part numbers that the listings name."""
