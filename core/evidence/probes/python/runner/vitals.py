"""What a process group is doing, seen from outside."""

from __future__ import annotations

import os
import subprocess


def vitals_of(group: int) -> tuple[bool, float]:
    """Whether any of it runs or waits for a core or the disk, and the megabytes of its largest process."""
    members = from_proc(group) if os.path.exists("/proc/self/stat") else from_ps(group)
    return any(state in "RDU" for state, _ in members), max((size for _, size in members), default=0) / 2**20


def from_proc(group: int) -> list[tuple[str, int]]:
    members = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            if os.getpgid(int(pid)) != group:
                continue
            for thread in os.listdir(f"/proc/{pid}/task"):
                with open(f"/proc/{pid}/task/{thread}/stat", "rb") as file:
                    fields = file.read().rpartition(b")")[2].split()
                members.append((fields[0].decode(), int(fields[21]) * os.sysconf("SC_PAGE_SIZE")))
        except (OSError, IndexError):
            continue  # It has just ended.
    return members


def from_ps(group: int) -> list[tuple[str, int]]:
    try:
        listing = subprocess.run(
            ["ps", "-A", "-o", "pgid=,state=,rss="], capture_output=True, text=True
        ).stdout
    except OSError:
        return []
    rows = [line.split() for line in listing.splitlines()]
    return [(row[1][0], int(row[2]) * 1024) for row in rows if len(row) == 3 and row[0] == str(group)]
