"""What a probe can import."""

from __future__ import annotations


def stages_of(target: str) -> list[str]:
    return []
