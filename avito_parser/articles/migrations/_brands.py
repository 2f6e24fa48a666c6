"""The built-in groups, for a list of brands that the operator may have edited."""

from avito_parser.common.brands import built_in_groups, plain_spelling


def built_in_group(names: str) -> str:
    """The group of the first of an entry's spellings that is in one."""
    groups = {plain_spelling(name): group for name, group in built_in_groups().items()}
    spellings = map(plain_spelling, names.split("/"))
    return next((groups[spelling] for spelling in spellings if spelling in groups), "")
