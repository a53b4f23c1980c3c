"""Coding agents as kbc's clients: their settings files, the skill that they read, and what the hook tells them."""
