"""Asking an OpenAI-compatible model for JSON."""

import json
from typing import Any

import openai
from django.conf import settings

from avito_parser.common.errors import OperatorError


class LLMError(Exception):
    """No usable reply. Asking later may bring one."""


def require_key() -> None:
    if not settings.GEMINI_API_KEY:
        raise OperatorError("The AI check needs a key: put GEMINI_API_KEY in .env, or run with --no-ai.")


class LLM:
    def __init__(self) -> None:
        require_key()
        # The queue does the retrying; the SDK would wait ten minutes, three times over.
        self._client = openai.OpenAI(
            api_key=settings.GEMINI_API_KEY,
            base_url=settings.AI_BASE_URL,
            timeout=settings.AI_TIMEOUT.total_seconds(),
            max_retries=0,
        )

    def ask(self, instructions: str, data: Any) -> dict[str, Any]:
        try:
            completion = self._client.chat.completions.create(
                model=settings.AI_MODEL,
                messages=[
                    {"role": "system", "content": instructions},
                    {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
                ],
                response_format={"type": "json_object"},
            )
            reply = json.loads(completion.choices[0].message.content or "")
        except (openai.OpenAIError, ValueError, LookupError, AttributeError, TypeError) as error:
            raise LLMError(f"the model gave no usable reply ({type(error).__name__})") from error
        if not isinstance(reply, dict):
            raise LLMError("the model's reply is not a JSON object")
        return reply
