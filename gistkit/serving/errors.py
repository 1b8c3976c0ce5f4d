"""Every failure as a status and `{"error": ...}`, where Hugging Face's clients look for the cause."""

import logging
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from .batching import QueueFullError
from .guard import BUSY, Rules, refusal
from .schema import explain

logger = logging.getLogger("gistkit")

_TOO_LARGE = "Content Too Large"  # Starlette's words, when a body of unstated length passes the limit.


def refusal_for(error: BaseException, rules: Rules) -> Response:
    """The server's own faults go to its log, and not to the caller."""
    match error:
        case RequestValidationError(body=bytes()):
            return refusal(415, "Send JSON, with the header `Content-Type: application/json`.")
        case RequestValidationError():
            return refusal(422, explain(error.errors()))
        case HTTPException(status_code=status):
            response = refusal(status, rules.too_large if error.detail == _TOO_LARGE else error.detail)
            response.headers.update(error.headers or {})
            return response
        case ValueError():
            return refusal(400, str(error))
        case QueueFullError():
            return refusal(503, BUSY)
        case MemoryError():
            return refusal(503, "The server is out of memory.")
        case OSError():
            logger.error("Error: %s", error)
            return refusal(502, "A model or an endpoint could not be reached: the server's log says why.")
    return refusal(500, "The server failed: its log says why.")  # The error is raised again, for the log.


def handlers(rules: Rules) -> dict[Any, Any]:
    """FastAPI's `exception_handlers`."""

    async def handle(_: Any, error: Exception) -> Response:
        return refusal_for(error, rules)

    kinds = (
        RequestValidationError,
        HTTPException,
        ValueError,
        QueueFullError,
        MemoryError,
        OSError,
        Exception,
    )
    return dict.fromkeys(kinds, handle)
