import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

from avito_parser.batches.notices import take_news
from avito_parser.fleet.pauses import pause_by_operator, resume
from avito_parser.launch.notifier import Notifier
from tests.support.installation import free_port
from tests.support.rows import add_numbers, add_proxies, measure


def test_only_new_batches_are_told_and_once(market):
    measure(market, "1K0615301")
    assert take_news() == []
    batch = measure(market, "5Q0615301")
    assert take_news() == [f"Batch {batch.pk} “test” has finished.\nNo results: 1"]
    assert take_news() == []


def test_a_trouble_is_told_again_only_after_it_cleared(db, settings):
    add_numbers("1K0615301")
    assert (take_news(), take_news()) == (["There is no usable proxy. Add some."], [])
    add_proxies()
    for _ in range(2):
        pause_by_operator()
        assert (take_news(), take_news()) == (["Work is paused by the operator."], [])
        resume()
    settings.STALL_TIMEOUT = timedelta(0)
    assert take_news(stalls=False) == []
    assert "stalled" in take_news()[0]


def test_the_last_notice_arrives_and_failures_log_no_token(transactional_db, settings, caplog):
    received = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"])
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        settings.NOTIFY_URLS = [f"json://127.0.0.1:{port}/hunter2" for port in (free_port(), server.server_port)]
        notifier = Notifier()
        notifier.start()
        pause_by_operator()
        notifier.finish()
    assert received == ["Work is paused by the operator."]
    assert "address 1 of NOTIFY_URLS" in caplog.text
    assert "hunter2" not in caplog.text
