"""Connects a wallet in Python to plan-conformance."""

from .messages import (
    Context,
    Hello,
    Identity,
    Network,
    PlanView,
    Resolve,
    Resolved,
    StepView,
    TokenView,
)
from .serving import Adapter, Refusal, serve

__all__ = [
    "Adapter",
    "Context",
    "Hello",
    "Identity",
    "Network",
    "PlanView",
    "Refusal",
    "Resolve",
    "Resolved",
    "StepView",
    "TokenView",
    "serve",
]
