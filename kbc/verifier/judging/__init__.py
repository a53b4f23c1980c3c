"""The three steps that every reworded sentence goes through: literals, proof by code, and a judge that is tested."""

from kbc.verifier.judging.cases import NO_JUDGE, PENDING, Case, Cited
from kbc.verifier.judging.checker import Checker

__all__ = ["NO_JUDGE", "PENDING", "Case", "Checker", "Cited"]
