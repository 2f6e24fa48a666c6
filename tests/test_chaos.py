from tests.support.chaos import Chaos, stock
from tests.support.truth import exported, truth


def test_the_result_is_the_same_whatever_dies(product, sandbox):
    numbers = stock(sandbox.market, 27)
    sandbox.site.delay = 0.2

    aftermath = Chaos(product, sandbox, seed=1).run(numbers, rounds=1)

    # A few of the 23 kinds may miss, such as a spent session for a browser that has none yet.
    assert len(aftermath.faults) >= 18, aftermath.faults
    # The main job's test shows that a calm run gives the truth.
    assert exported(aftermath.export) == truth(sandbox.market, numbers)
    assert aftermath.finished_pages_loaded_again == []
    assert aftermath.blocked_proxies == 0
    assert (aftermath.processes_left, aftermath.folders_left) == ([], [])
    assert "Traceback" not in product.output
