"""Pages and feeds in, values out. No Django or network here."""
