import subprocess
import sys

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

# A process of its own, since this one may have loaded JAX.
SCRIPT = """
import os, signal, sys, time
from latentsig import InputError
from latentsig.core.forks import forking_allowed
from latentsig.core.parallel import Runner, checkpoint, listener

def square(offset, number):
    time.sleep(0.1 if number == 0 else 0)
    checkpoint(30)
    return offset + number**2, os.getpid()

def refuse(_, number):
    if number == 1:
        raise InputError("Fold 1 is bad.")
    time.sleep(600)

def die(_, number):
    os.kill(os.getpid(), signal.SIGKILL)

def endless(_, number):
    print(os.getpid(), flush=True)
    while True:
        checkpoint(10)
        time.sleep(0.01)

Runner.workers = 2
told = []
listener.set(lambda label, done, total: told.append((done, total)))
with forking_allowed():
    try:
        values, makers = zip(*Runner().map(globals()[sys.argv[1]], 100, range(5), "", 150, mostly_python=True))
        print(values, len(set(makers) - {os.getpid()}), told[-1])
    except InputError as error:
        print(type(error).__name__, error)
"""


@pytest.mark.parametrize(
    ("work", "printed"),
    [
        ("square", "(100, 101, 104, 109, 116) 2 (155, 155)"),
        ("refuse", "InputError Fold 1 is bad."),
        ("die", "InputError A worker process was killed, perhaps for lack of memory."),
    ],
)
def test_results_come_in_order_and_a_failure_ends_every_worker(work, printed):
    """A worker that lived on would hold the pipe open."""
    done = subprocess.run([sys.executable, "-c", SCRIPT, work], capture_output=True, text=True, timeout=60)
    assert done.stdout.startswith(printed)
    assert not done.stderr


def test_workers_end_when_their_parent_is_killed():
    with subprocess.Popen([sys.executable, "-c", SCRIPT, "endless"], stdout=subprocess.PIPE, bufsize=0) as parent:
        parent.stdout.readline()
        workers = psutil.Process(parent.pid).children()
        parent.kill()
        try:
            parent.communicate(timeout=60)
        except subprocess.TimeoutExpired:
            for worker in workers:
                worker.kill()
            raise
