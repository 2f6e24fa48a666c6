from avito_parser.console.admin import access, articles, listings, proxies, rules, shops, sources, work

__all__ = ["access", "articles", "listings", "proxies", "rules", "shops", "sources", "work"]
