def test_a_new_installation_is_sound_and_stays_untouched(product):
    assert "PROBLEM" not in product.run("doctor").stdout
    assert not product.data_dir.exists()


def test_every_problem_is_told_with_its_cure(product):
    broken = {"PATH": "/nowhere", "CHROMIUM_PATH": "/nowhere", "POSTGRES_BIN": "/nowhere", "DATA_DIR": "/dev/null/x"}
    report = product.run("doctor", status=1, **broken).stdout
    for cure in ("Set DATA_DIR", "CHROMIUM_PATH names", "POSTGRES_BIN names", "--no-install-recommends xvfb"):
        assert cure in report


def test_a_database_that_does_not_answer(product):
    report = product.run("doctor", status=1, DATABASE_URL="postgres://user:hunter2@127.0.0.1:9/x").stdout
    assert "does not answer" in report
    assert "hunter2" not in report
