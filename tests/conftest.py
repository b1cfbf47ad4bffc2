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
