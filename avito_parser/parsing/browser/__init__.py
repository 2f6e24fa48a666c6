"""One display, one Chromium and one tab, and loading a page in them."""
