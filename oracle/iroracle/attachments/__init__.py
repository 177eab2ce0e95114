"""Metadata that is attached to instructions, and the named metadata that goes with it."""

from iroracle.attachments.joining import NAMED_METADATA, check, link_named

__all__ = ["NAMED_METADATA", "check", "link_named"]
