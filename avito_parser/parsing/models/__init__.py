from avito_parser.parsing.models.captchas import LiveCaptcha, Watch
from avito_parser.parsing.models.listings import CardText, Finding, Grounds, Listing, SearchText, Snapshot
from avito_parser.parsing.models.probes import Probe
from avito_parser.parsing.models.remains import KeptIds, TaskTally, ViewCount
from avito_parser.parsing.models.tasks import CatalogTask, ObjectTask, Task, TaskStatus

__all__ = [
    "CardText",
    "CatalogTask",
    "Finding",
    "Grounds",
    "KeptIds",
    "Listing",
    "LiveCaptcha",
    "ObjectTask",
    "Probe",
    "SearchText",
    "Snapshot",
    "Task",
    "TaskStatus",
    "TaskTally",
    "ViewCount",
    "Watch",
]
