"""A forked child does the work and is killed, or runs out of disk, at a chosen moment."""

import errno
import itertools
import os
import signal
import sys

import pytest

from kbc import StorageError

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def in_child(base, work, arrange):
    """The exit code: 0 if the work was done, 2 after a StorageError, negative for a signal."""
    if (child := os.fork()) == 0:
        code = 99
        try:
            arrange()
            work(base)
            code = 0
        except StorageError:
            code = 2
        finally:
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def at_change_of_a_file(step, happen):
    steps = itertools.count()

    def hook(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in ("os.rename", "os.remove")) and next(steps) == step:
            happen()

    return lambda: sys.addaudithook(hook)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_the_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def calls_of(base, work):
    calls = itertools.count()
    sys.setprofile(lambda *_: next(calls))
    work(base)
    sys.setprofile(None)
    return next(calls)


def at_call(moment, happen):
    calls = itertools.count()
    return lambda: sys.setprofile(lambda *_: next(calls) == moment and happen())
