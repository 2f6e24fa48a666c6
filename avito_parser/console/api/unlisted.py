from ninja import Router

from avito_parser.console.api.tokens import TokenAuth

router = Router(auth=TokenAuth("articles.view_batch"), tags=["lists"])
