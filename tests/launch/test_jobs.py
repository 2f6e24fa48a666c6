import http.client
import signal

import pytest
from django.utils import timezone
from django_q.models import Schedule

from avito_parser.articles.models import Batch
from avito_parser.batches.controls import cancel
from avito_parser.batches.repeats import set_repeat
from avito_parser.launch.web import answers
from tests.support.installation import free_port, wait_for
from tests.support.rows import add_items


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_schedule_fires_and_the_cluster_leaves_nothing(attached, ending):
    batch = add_items(8_000_000_001)
    cancel(Batch.objects.all())
    set_repeat(batch, 1)
    Schedule.objects.update(next_run=timezone.now())
    jobs = attached.spawn("run_jobs")
    wait_for(Batch.objects.filter(source=batch).exists, 40)
    jobs.send_signal(ending)
    wait_for(lambda: not attached.processes(), 10)
    assert "Traceback" not in attached.output


def test_start_serves_behind_a_proxy_and_takes_the_cluster_with_it(attached):
    port = free_port()
    start = attached.spawn("start", "--workers=0", f"--port={port}", HTTPS="on", TOTAL_VALIDATORS="0")
    wait_for(lambda: answers(port))
    for scheme, status in (("http", 301), ("https", 200)):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
        connection.request("GET", "/admin/login/", headers={"X-Forwarded-Proto": scheme})
        assert connection.getresponse().status == status
        connection.close()
    wait_for(lambda: len(attached.processes()) >= 7)
    start.kill()
    wait_for(lambda: not attached.processes(), 10)
