"""How much memory there is."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def available() -> int:
    """Bytes that this process can still take, under the limits of the machine, its container or job, and its shell."""
    used = psutil.Process().memory_info()
    room = [psutil.virtual_memory().available, *(limit - used.rss for limit in _cgroup_limits())]
    if (limit := address_space()) is not None:
        room.append(limit - used.vms)
    return max(min(room), 0)


def address_space() -> int | None:
    """The bytes that this process may map, if ``ulimit -v`` limits them."""
    if not hasattr(psutil, "RLIMIT_AS"):
        return None
    limit = psutil.Process().rlimit(psutil.RLIMIT_AS)[0]
    return None if limit == psutil.RLIM_INFINITY else limit


def amount(size: float) -> str:
    """A number of bytes in a unit that does not round it away."""
    unit, power = ("GiB", 30) if size >= 2**30 else ("MiB", 20) if size >= 2**20 else ("KiB", 10)
    return f"{size / 2**power:,.1f} {unit}"


def _cgroup_limits() -> Iterator[int]:
    """Those of this process's control group and of each above it. Slurm sets its limit on the job, above the task."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)  # version 2 names no controllers
        if not controllers or "memory" in controllers.split(","):
            group, name = Path(path.lstrip("/")), "memory.limit_in_bytes" if controllers else "memory.max"
            for folder in group, *group.parents:
                with suppress(OSError, ValueError):  # a container hides some folders, and no limit reads "max"
                    yield int((_CGROUPS / controllers / folder / name).read_text())
