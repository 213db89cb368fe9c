"""What the runner's parts share."""

from typing import Any, Dict

Message = Dict[str, Any]

# PROBE_LIMITS, which Patchjury sends first.
LIMITS: Dict[str, int] = {}
