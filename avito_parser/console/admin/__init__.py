from avito_parser.console.admin import access, articles, listings, pricing_rules, proxies, rules, shops, work
