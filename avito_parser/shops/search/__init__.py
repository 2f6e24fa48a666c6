"""Asking shops for part numbers."""
