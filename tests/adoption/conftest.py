import shutil

import pytest
from user_wiki import adopted_wiki

from kbc import KnowledgeBase


@pytest.fixture(scope="session")
def adopted_once(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("KBC_MODEL", raising=False)
        patch.setenv("KBC_LOCAL_MODELS", "off")
        return adopted_wiki(tmp_path_factory.mktemp("adopted")).root


@pytest.fixture
def base(adopted_once, tmp_path):
    """A small wiki that somebody else wrote, adopted."""
    return KnowledgeBase(shutil.copytree(adopted_once, tmp_path / "base"))
