import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    """Keep the tests away from the user's own cache and settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NGRAMLAB_")]:
            patch.delenv(name)
        patch.setenv("NGRAMLAB_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True, scope="module")
def cache_of_module(private_cache, tmp_path_factory):
    """Every run ends by listing the cache, which would be slow with the entries of all tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NGRAMLAB_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared():
    """Third-party samples and corpora, whose licences keep them out of the project."""
    if not SHARED.is_dir():
        pytest.skip("the third-party samples and corpora (../shared) are absent")
    return SHARED
