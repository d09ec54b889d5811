"""The Python client of the tockwork Hub."""

from tockwork.async_client import AsyncClient
from tockwork.client import Client
from tockwork.errors import (
    AnswerLost,
    Conflict,
    Forbidden,
    Internal,
    Invalid,
    NoHub,
    NoRetry,
    NotFound,
    ReadOnly,
    TockworkError,
    TooLarge,
    Unavailable,
)

__all__ = [
    "AnswerLost",
    "AsyncClient",
    "Client",
    "Conflict",
    "Forbidden",
    "Internal",
    "Invalid",
    "NoHub",
    "NoRetry",
    "NotFound",
    "ReadOnly",
    "TockworkError",
    "TooLarge",
    "Unavailable",
]
