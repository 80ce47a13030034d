"""A small wallet that resolves execution plans. It stands in for yours."""

from .checks import Expired, Refusal
from .fetch import TIMEOUT, Network
from .reference import resolve

__all__ = ["TIMEOUT", "Expired", "Network", "Refusal", "resolve"]
