"""stopwatch.py FIGURES CLOCK LIMIT COMMAND: run a shell command, and write what it and all that it started cost."""
import contextlib
import ctypes
import os
import resource
import select
import signal
import sys
import time

PR_SET_CHILD_SUBREAPER = 36
CPU_POLL_S = 0.1


def children(pid: int) -> list[int]:
    process = "self" if pid == os.getpid() else pid  # a stand-in for /proc has no numbered folders
    with open(f"/proc/{process}/task/{pid}/children") as listing:
        return [int(child) for child in listing.read().split()]


def cpu_so_far(pid: int) -> float:
    """Gives at most the CPU time of a process and its descendants."""
    try:
        with open(f"/proc/{pid}/stat") as stat:
            ticks = stat.read().rpartition(")")[2].split()[11:15]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_so_far, children(pid)))
    except OSError:  # it has just ended
        return 0


def ends_in_time(child: int, clock: str, limit_s: float) -> bool:
    handle = os.pidfd_open(child)
    if clock == "wall" or not limit_s:
        return bool(select.select([handle], [], [], limit_s or None)[0])
    while cpu_so_far(child) < limit_s:
        if select.select([handle], [], [], CPU_POLL_S)[0]:
            return True
    return False


def end_descendants() -> None:
    """Orphans come to this process, so that their CPU time counts and none outlives the trial."""
    while left := children(os.getpid()):
        for pid in left:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def main(figures: str, clock: str, limit_s: str, command: str) -> int:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    started = time.monotonic()
    child = os.posix_spawn("/bin/sh", ["sh", "-ec", command], os.environ, setsigdef=[signal.SIGPIPE])
    ended = ends_in_time(child, clock, float(limit_s))
    wall_s = time.monotonic() - started
    status = os.waitpid(child, 0)[1] if ended else 0
    end_descendants()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = usage.ru_utime + usage.ru_stime
    with open(figures, "w") as file:
        print(wall_s if clock == "wall" else cpu_s, cpu_s, usage.ru_maxrss / 1024, int(not ended), file=file)
    return int(status != 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
