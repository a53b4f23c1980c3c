"""Rounds, fidelity, the limits that force a rebuild, and the round-trip check."""
