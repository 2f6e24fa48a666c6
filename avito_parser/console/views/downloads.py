import tempfile

from django.http import FileResponse, HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404

from avito_parser.articles.models import Batch
from avito_parser.console.views.pages import allowed_to
from avito_parser.reports.exports import STREAMS, WRITERS


@allowed_to("articles.view_batch")
def export(request: HttpRequest, batch_id: str, kind: str) -> StreamingHttpResponse:
    batch = get_object_or_404(Batch, pk=batch_id)
    name = f"batch-{batch.pk}.{kind}"
    if kind in STREAMS:
        pieces, content_type = STREAMS[kind]
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return StreamingHttpResponse(pieces(batch), content_type=content_type, headers=headers)
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    WRITERS[kind](file, batch)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=name)
