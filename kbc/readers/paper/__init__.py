"""Papers that a converter turned into text, with their lines, columns and page furniture as printed."""
