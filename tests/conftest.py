import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def benchmark_data():
    """The folder of public benchmarks and recorded replies, which the project does not ship."""
    folder = os.environ.get("MEDSENS_TEST_DATA")
    if not folder:
        pytest.skip("set MEDSENS_TEST_DATA to a folder of the public benchmark files")
    return Path(folder).resolve()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"benchmark_data", "smoke"} & set(item.fixturenames) or item.get_closest_marker(
            "service"
        ):
            item.add_marker("slow")
    # Files that run the workflow go first, so that no worker is left with one at the end.
    items.sort(key=lambda item: not {"run_snakemake", "medsens"} & set(vars(item.module)))
