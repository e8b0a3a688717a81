"""stopwatch.py FIGURES LIMIT COMMAND: run a shell command, and write what it and all that it started cost."""
import contextlib
import ctypes
import os
import resource
import select
import signal
import sys
import time

PR_SET_CHILD_SUBREAPER = 36


def end_descendants() -> None:
    """Orphans come to this process, so that their CPU time counts and none outlives the trial."""
    while True:
        with open(f"/proc/self/task/{os.getpid()}/children") as listing:
            children = [int(pid) for pid in listing.read().split()]
        if not children:
            return
        for pid in children:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def main(figures: str, limit_s: str, command: str) -> int:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    started = time.monotonic()
    child = os.posix_spawn("/bin/sh", ["sh", "-ec", command], os.environ, setsigdef=[signal.SIGPIPE])
    ended, _, _ = select.select([os.pidfd_open(child)], [], [], float(limit_s) or None)
    wall_s = time.monotonic() - started
    status = os.waitpid(child, 0)[1] if ended else 0
    end_descendants()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    with open(figures, "w") as file:
        print(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, int(not ended), file=file)
    return int(status != 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
