class OperatorError(Exception):
    """Something the operator can mend. Its text is shown as it is, with no traceback."""
