import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def pytest_make_parametrize_id(val, argname):
    """Bytes may hold the time, as gzip's do, and every worker must give a test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture
def data():
    """The folder of public networks, one subfolder each, that GCFM_DATA names."""
    if "GCFM_DATA" not in os.environ:
        pytest.skip("GCFM_DATA is not set")
    return Path(os.environ["GCFM_DATA"])


@pytest.fixture
def write(tmp_path):
    def write(content, name="edges.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
