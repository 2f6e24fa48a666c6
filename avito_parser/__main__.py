from avito_parser.cli import main

main()
