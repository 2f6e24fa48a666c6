"""HTML in, values out. No Django, browser or network here."""
