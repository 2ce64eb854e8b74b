import psutil
import pytest

from gcfm.compute import memory

LIMIT, NONE = 2**30, 2**63 - 4096  # version 1 writes no limit as a huge number


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/", {"memory.max": LIMIT}),
        ("0::/slurm/job_7/step_0", {"slurm/job_7/memory.max": LIMIT, "slurm/job_7/step_0/memory.max": "max"}),
        ("0::/a/b", {"a/memory.max": 2 * LIMIT, "a/b/memory.max": LIMIT, "other/memory.max": 1}),
        (
            "5:cpu,cpuacct:/other\n4:memory:/slurm/job_7/step_0\n0::/",
            {
                "memory/slurm/job_7/memory.limit_in_bytes": LIMIT,
                "memory/slurm/job_7/step_0/memory.limit_in_bytes": NONE,
                "memory/other/memory.limit_in_bytes": 1,
            },
        ),
        ("4:memory:/docker/hidden", {"memory/memory.limit_in_bytes": LIMIT}),
    ],
)
def test_the_tightest_limit_of_the_own_cgroup_and_its_parents_counts(groups, files, tmp_path, monkeypatch):
    for name, content in {**files, "own": groups}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    used, machine = psutil.Process().memory_info()._replace(rss=1000), psutil.virtual_memory()._replace(available=NONE)
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: used)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: machine)
    assert memory.available() == LIMIT - 1000


def test_a_system_without_cgroups_has_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "missing")
    assert 0 < memory.available() <= psutil.virtual_memory().total


def test_no_amount_is_rounded_away():
    assert [memory.amount(x) for x in (512, 45 * 2**20, 1.5 * 2**30)] == ["0.5 KiB", "45.0 MiB", "1.5 GiB"]
