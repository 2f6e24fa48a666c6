from enum import StrEnum


class Market(StrEnum):
    """A number is sold in three markets. A part is in one of them, and a listing in at most one."""

    # The number's own brand, new: the original for a car maker's number, and Febi's own part for Febi's.
    NEW = "new"
    # New, and another maker's or nobody's, offered for this number.
    ANALOG = "analog"
    # This very part, used or restored.
    USED = "used"
