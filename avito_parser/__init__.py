from avito_parser import released

released.install()
