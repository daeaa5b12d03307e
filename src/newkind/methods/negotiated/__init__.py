"""Negotiated representations (Korhan and Öner): learn task by task, and keep no example."""

from newkind.methods.negotiated.method import Negotiated

__all__ = ["Negotiated"]
