"""File-back: how an answer is recorded, where its finding goes, and how it is answered again."""
