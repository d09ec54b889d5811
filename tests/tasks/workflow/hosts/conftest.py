import pytest


@pytest.fixture
async def pair(start_hub, postgres):
    """Two nodes in this process, each with its own base folder."""
    database = postgres.new_store()
    return [await start_hub(name, node=name, database=database) for name in ("alpha", "beta")]
