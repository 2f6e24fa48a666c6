#!/usr/bin/env python
from avito_parser.cli import main

if __name__ == "__main__":
    main()
