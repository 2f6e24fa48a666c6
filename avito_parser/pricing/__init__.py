"""Prices back: suggestions, their approval, and the dealer's file with the approved prices."""
