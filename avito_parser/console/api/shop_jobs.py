"""The routes under /parser/. They take a token, or the console's own login."""

import threading
import time
from collections.abc import Iterator
from typing import Any

from django.http import FileResponse, HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Router
from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from avito_parser.common.errors import OperatorError
from avito_parser.common.json import to_json
from avito_parser.console.api.schemas import MAX_NUMBERS, PartIn, Text, as_table, notes_json, table_reader
from avito_parser.console.api.tokens import token_or_login
from avito_parser.shops.models import ShopJob
from avito_parser.shops.search import jobs
from avito_parser.shops.search.workbook import export_job

router = Router(auth=token_or_login("shops.view_shopjob"), tags=["shops"])

_EVENT_SECONDS = 0.5
_ENDED = ("finished", "cancelled")
# A stream holds one of the web server's threads. Past this many, a client gets the present state and reconnects.
_streams = threading.BoundedSemaphore(4)


class JobIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    codes: list[Text | PartIn] = Field(min_length=1, max_length=MAX_NUMBERS)
    include_analogs: bool = Field(False, validation_alias=AliasChoices("includeAnalogs", "include_analogs"))


@router.get("/health", auth=None)
def health(request: HttpRequest) -> dict[str, bool]:
    return {"ok": True}


@router.post("/jobs", auth=token_or_login("shops.add_shopjob"))
def create_job(request: HttpRequest, asked: JobIn) -> dict[str, Any]:
    reader = table_reader()
    parts, report = list(reader.entries(as_table(asked.codes))), reader.report
    if not parts:
        raise OperatorError(" ".join([report.summary, *(f"{note.value}: {note.reason}." for note in report.notes[:5])]))
    job = ShopJob(name=f"API, {timezone.localtime():%d.%m %H:%M}", include_analogs=asked.include_analogs)
    return {"jobId": jobs.submit(job, parts).pk, "notes": notes_json(report)}


@router.get("/jobs/{int:job_id}")
def read_job(request: HttpRequest, job_id: int) -> dict[str, Any]:
    job = get_object_or_404(ShopJob, pk=job_id)
    failures = [failure | {"problem": failure["problem"].english} for failure in jobs.failures(job)]
    return {**jobs.progress(job), "includeAnalogs": job.include_analogs, "failures": failures}


@router.get("/jobs/{int:job_id}/events", url_name="events")
def job_events(request: HttpRequest, job_id: int) -> StreamingHttpResponse:
    events = _events(get_object_or_404(ShopJob, pk=job_id))
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(events, content_type="text/event-stream", headers=headers)


@router.get("/jobs/{int:job_id}/result.xlsx", url_name="result")
def job_result(request: HttpRequest, job_id: int) -> FileResponse:
    return FileResponse(export_job(get_object_or_404(ShopJob, pk=job_id)).open("rb"), as_attachment=True)


def _events(job: ShopJob) -> Iterator[str]:
    may_stay = _streams.acquire(blocking=False)
    try:
        state = jobs.progress(job)
        yield _event("started", state)
        yield _event("progress", state)
        while may_stay and state["status"] not in _ENDED:
            time.sleep(_EVENT_SECONDS)
            before, state = state, jobs.progress(job)
            # Only a write shows that the client has gone.
            yield ": waiting\n\n" if state == before else _event("progress", state)
        if state["status"] in _ENDED:
            yield _event("finished", state)
    finally:
        if may_stay:
            _streams.release()


def _event(name: str, state: dict[str, Any]) -> str:
    return f"event: {name}\ndata: {to_json({'type': name, **state})}\n\n"
