"""JSON messages, and descriptors with them, between the server and a worker."""

from __future__ import annotations

import array
import socket
from json import dumps, loads

from .limits import Message


def send(channel: socket.socket, message: Message, descriptors: tuple[int, ...] = ()) -> None:
    data = dumps(message).encode() + b"\n"
    if descriptors:
        rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", descriptors))
        data = data[channel.sendmsg([data], [rights]) :]
    if data:
        channel.sendall(data)


def receive(channel: socket.socket) -> tuple[Message, list[int]]:
    """The two sides take turns, so nothing follows a message. Raises `EOFError` if the other has gone."""
    data = b""
    descriptors = array.array("i")
    while not data.endswith(b"\n"):
        chunk, extras, _, _ = channel.recvmsg(1 << 16, socket.CMSG_SPACE(2 * descriptors.itemsize))
        if not chunk:
            raise EOFError
        data += chunk
        for _, _, rights in extras:
            descriptors.frombytes(rights)
    return loads(data), list(descriptors)
