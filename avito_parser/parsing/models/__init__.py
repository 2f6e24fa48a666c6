from avito_parser.parsing.models.listings import Finding, Listing, Snapshot
from avito_parser.parsing.models.tasks import CatalogTask, ObjectTask, Task, TaskStatus

__all__ = ["CatalogTask", "Finding", "Listing", "ObjectTask", "Snapshot", "Task", "TaskStatus"]
