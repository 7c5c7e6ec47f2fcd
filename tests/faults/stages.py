"""Makes something happen in the middle of a job."""

import multiprocessing
import os
import pkgutil
import signal
from contextlib import contextmanager
from unittest import mock

from threadpoolctl import threadpool_limits

# Forked, so that a child need not import torch and Great Expectations again.
processes = multiprocessing.get_context("fork")
# A child has none of its parent's threads, and would wait for them for ever.
os.register_at_fork(after_in_child=lambda: threadpool_limits(1))


@contextmanager
def after(stage, event, call=1):
    """`event` happens once, as that call of the function named `stage` returns."""
    original, calls = pkgutil.resolve_name(stage), []

    def watched(*arguments, **keywords):
        result = original(*arguments, **keywords)
        calls.append(None)
        if len(calls) == call:
            event()
        return result

    with mock.patch(stage, watched):
        yield
    assert len(calls) >= call, f"The job never reached {stage}."


def kill_after(stage, job, call=1):
    def doomed():
        with after(stage, lambda: os.kill(os.getpid(), signal.SIGKILL), call):
            job()

    child = processes.Process(target=doomed)
    child.start()
    child.join()
    assert child.exitcode == -signal.SIGKILL
