from avito_parser.console.views.changes import changes
from avito_parser.console.views.rivals import rate_rival, rival_list
from avito_parser.console.views.seller import rival

__all__ = ["changes", "rate_rival", "rival", "rival_list"]
