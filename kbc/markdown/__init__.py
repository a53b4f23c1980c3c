"""Markdown syntax, for every part of kbc that reads or writes it: links, wikilinks, fences and front matter."""
