import signal

import pytest
from django.utils import timezone
from django_q.models import Schedule

from avito_parser.articles.models import Batch
from avito_parser.console.batches import cancel
from avito_parser.console.remeasuring import set_repeat
from tests.support.installation import wait_for
from tests.support.rows import add_numbers


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_schedule_fires_and_the_cluster_leaves_nothing(attached, ending):
    batch = add_numbers("1K0615301")
    cancel(Batch.objects.all())
    set_repeat(batch, 1)
    Schedule.objects.update(next_run=timezone.now())
    jobs = attached.spawn("run_jobs")
    wait_for(Batch.objects.filter(first=batch).exists, 40)
    jobs.send_signal(ending)
    wait_for(lambda: not attached.processes(), 10)
    assert "Traceback" not in attached.output
