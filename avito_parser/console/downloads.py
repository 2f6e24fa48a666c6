"""An export as the answer to a request."""

import tempfile

from django.http import FileResponse, StreamingHttpResponse

from avito_parser.articles.models import PartList
from avito_parser.batches.remeasuring import Subject
from avito_parser.reports.exports import FILE_ENDINGS, STREAMS, WRITERS
from avito_parser.reports.filters import ReportFilter, chosen_ids


def download(subject: Subject, kind: str, filters: ReportFilter) -> StreamingHttpResponse:
    noun = "list" if isinstance(subject, PartList) else "batch"
    name = f"{noun}-{subject.pk}.{FILE_ENDINGS.get(kind, kind)}"
    chosen = chosen_ids(subject, filters)
    if kind in STREAMS:
        pieces, content_type = STREAMS[kind]
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return StreamingHttpResponse(pieces(subject, chosen), content_type=content_type, headers=headers)
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    WRITERS[kind](file, subject, chosen)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=name)
