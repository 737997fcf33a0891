import pytest
from harness.warehouse import Warehouse


@pytest.fixture
def free(bigquery: Warehouse) -> Warehouse:
    """An empty warehouse on the stand-in, with `commit: free`."""
    bigquery.backend.settings["commit"] = "free"
    return bigquery
