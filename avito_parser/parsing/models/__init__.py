from avito_parser.parsing.models.captchas import LiveCaptcha, Watch
from avito_parser.parsing.models.listings import CardText, Finding, Grounds, Listing, SearchText, Snapshot
from avito_parser.parsing.models.tasks import (
    CatalogTask,
    KeptIds,
    ObjectTask,
    Probe,
    Task,
    TaskStatus,
    TaskTally,
    ViewCount,
)
