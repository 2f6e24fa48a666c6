from avito_parser.parsing.models.captchas import LiveCaptcha, Watch
from avito_parser.parsing.models.listings import CardText, Listing, Search, SearchText, Seller, Sighting, Snapshot
from avito_parser.parsing.models.tasks import (
    CardRequest,
    CatalogTask,
    ObjectTask,
    Probe,
    Task,
    TaskStatus,
    TaskTally,
    ViewCount,
)
