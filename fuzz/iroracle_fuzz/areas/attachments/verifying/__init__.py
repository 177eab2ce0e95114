"""Modules with valid and invalid attachments and named metadata."""
