import signal

import pytest

pytest.register_assert_rewrite("harness", "counting", "page", "languages")
pytest_plugins = ["haskell"]

# A shell's background job, or nohup, starts with these ignored, and so would every program here.
signal.signal(signal.SIGINT, signal.default_int_handler)
for number in signal.SIGHUP, signal.SIGQUIT:
    signal.signal(number, signal.SIG_DFL)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


ONLY_FIGURES_FAILED = 75  # the Makefile then runs those tests once more
hard_failures = []


def pytest_exception_interact(node, call):
    """A sampled figure can be off by chance. A hang, a crash or a wrong exit status cannot."""
    if not call.excinfo.errisinstance(AssertionError) or call.excinfo.traceback[-1].name == "run":
        hard_failures.append(node)


def pytest_sessionfinish(session, exitstatus):
    if exitstatus == pytest.ExitCode.TESTS_FAILED and not hard_failures and session.testsfailed < 5:
        session.exitstatus = ONLY_FIGURES_FAILED
