"""The one reader for every uploaded table, and the writers for every exported one."""
