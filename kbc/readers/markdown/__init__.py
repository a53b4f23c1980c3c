"""Markdown, in the dialects that note apps write."""
