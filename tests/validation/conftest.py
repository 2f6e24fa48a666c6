import pytest

from avito_parser.common.llm import LLM
from avito_parser.sandbox.llm import KEY


@pytest.fixture
def llm(sandbox, settings):
    settings.AI_BASE_URL, settings.GEMINI_API_KEY, settings.AI_PROXY = sandbox.llm.url, KEY, ""
    return LLM()
