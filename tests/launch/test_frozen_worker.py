import signal
import threading

from avito_parser.fleet import database
from avito_parser.fleet.models import Worker
from avito_parser.parsing.models import ObjectTask, TaskStatus
from tests.support.installation import wait_for


def test_a_worker_that_thaws_does_not_go_on_to_a_page_that_was_finished_meanwhile(attached, sandbox, monkeypatch):
    """A card's address redirects, and the browser holds the second request until the worker lets it go."""
    listing_id = sandbox.market.stock("1K0615301", good=1)[0].id
    attached.upload("import_proxies", [sandbox.proxies[0].line])
    attached.upload("import_items", [listing_id])
    answer, frozen = sandbox.site.answer, threading.Event()

    def freeze_and_answer(request):
        if not frozen.is_set():
            worker.send_signal(signal.SIGSTOP)
        answer(request)
        frozen.set()

    monkeypatch.setattr(sandbox.site, "answer", freeze_and_answer)
    worker = attached.spawn("run_browser_worker")
    wait_for(frozen.is_set)
    Worker.objects.all().dismiss()
    ObjectTask.objects.update(outcome=TaskStatus.FAILED, finished_at=database.now())
    worker.send_signal(signal.SIGCONT)
    wait_for(Worker.objects.exists)

    assert sandbox.site.hits == []
