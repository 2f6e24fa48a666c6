from avito_parser.parsing.models.captchas import LiveCaptcha, Watch
from avito_parser.parsing.models.listings import Finding, Listing, Snapshot
from avito_parser.parsing.models.probes import Probe
from avito_parser.parsing.models.tasks import CatalogTask, ObjectTask, Task, TaskStatus

__all__ = [
    "CatalogTask",
    "Finding",
    "Listing",
    "LiveCaptcha",
    "ObjectTask",
    "Probe",
    "Snapshot",
    "Task",
    "TaskStatus",
    "Watch",
]
