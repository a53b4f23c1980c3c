import pytest
from hypothesis import settings

settings.register_profile("kbc", derandomize=True, deadline=None, database=None)
settings.load_profile("kbc")


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, request):
    """No test inherits the developer's model, endpoint or key."""
    for name in ("KBC_MODEL", "KBC_MODEL_COMMAND", "OPENAI_BASE_URL", "OPENAI_API_KEY", "KBC_LOCAL_MODELS"):
        monkeypatch.delenv(name, raising=False)
    if not request.node.get_closest_marker("models"):
        monkeypatch.setenv("KBC_LOCAL_MODELS", "off")
