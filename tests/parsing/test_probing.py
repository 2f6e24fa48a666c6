"""A probe ends soon, whatever its proxy does."""

from datetime import timedelta

import pytest
from django.db.models.functions import Now

from avito_parser.batches.probes import conclude, request_probe
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.parsing.models import Probe
from avito_parser.parsing.probing import claim_probe, end_stranded_probe, note_visit
from avito_parser.proxies.importing import import_proxies
from avito_parser.proxies.models import Proxy
from avito_parser.proxies.pool import claim_proxy
from avito_parser.sandbox.proxy import ProxyFault
from tests.support.rows import add_proxies, new_worker, visit_of

LINK = "http://127.0.0.1:9/change?key=k"
AN_HOUR = timedelta(hours=1)


@pytest.fixture
def probe(db):
    add_proxies()
    return request_probe("1K0615301")


@pytest.mark.parametrize("link_called_at", [None, Now()], ids=["plain", "modem that is away"])
def test_a_miss_after_a_long_wait_is_the_last(probe, link_called_at):
    Proxy.objects.update(link_called_at=link_called_at)
    Probe.objects.update(created_at=Now() - timedelta(minutes=1))
    worker = new_worker()
    note_visit(claim_probe(worker), visit_of(""), claim_proxy(worker))
    probe.refresh_from_db()
    assert probe.finished_at
    assert "cut short" in conclude(probe)


@pytest.mark.parametrize(
    ("state", "said"),
    [
        ({"ready_at": Now() + AN_HOUR, "problem": Problem(Code.PAGE_TIMED_OUT)}, "the page timed out"),
        ({"change_link": LINK, "wants_new_address": True, "link_called_at": Now()}, "too soon"),
    ],
)
def test_a_probe_that_no_proxy_can_serve_ends_with_the_reason(probe, state, said):
    Proxy.objects.update(**state)
    end_stranded_probe(new_worker())
    probe.refresh_from_db()
    assert probe.finished_at
    assert said in conclude(probe)


def test_a_probe_waits_for_a_proxy_that_another_worker_holds(probe):
    claim_proxy(new_worker())
    add_proxies()
    Proxy.objects.filter(worker=None).update(ready_at=Now() + AN_HOUR)
    end_stranded_probe(new_worker())
    assert not Probe.objects.get().finished_at


def test_the_command_concludes_though_its_only_proxy_goes_to_a_long_rest(attached, sandbox):
    sandbox.proxies[0].fault = ProxyFault.UNPAID
    import_proxies(sandbox.proxies[0].line.encode())
    Proxy.objects.update(troubled_since=Now() - AN_HOUR)
    assert "refused the password" in attached.run("probe", "1K0615301", status=1).stderr
