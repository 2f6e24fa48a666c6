from avito_parser.console.admin import access, articles, listings, proxies, rules, shops, work
