"""Runs model-written code confined, and brings back plain data."""

from physassay.sandbox.client import Sandbox, SandboxUnavailable
from physassay.sandbox.protocol import Job, Limits, Result

__all__ = ["Job", "Limits", "Result", "Sandbox", "SandboxUnavailable"]
