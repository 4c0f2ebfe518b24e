"""Starts a Redis server of its own and lets Mealybug drive it. See docs/tutorial-redis.md."""

import socket
import subprocess
import sys
import tempfile
import time

COMMANDS = {
    "MULTI": "MULTI",
    "EXEC": "EXEC",
    "DISCARD": "DISCARD",
    "SET": "SET unwatched 1",
    "WATCH": "WATCH watched",
    "bad_command": "INCR too many arguments",
}


class Client:
    """Just enough of the Redis protocol to send a command and tell what kind of reply came."""

    def __init__(self, path):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(path)
            self.stream = connection.makefile("rwb")

    def send(self, command):
        self.stream.write(command.encode() + b"\r\n")
        self.stream.flush()
        return self.reply()

    def reply(self):
        line = self.stream.readline().decode().rstrip()
        kind, text = line[:1], line[1:]
        if kind in ("+", "-"):
            return text.split()[0]  # OK, QUEUED, or the code of an error
        if line == "*-1":
            return "null"
        if kind == "*":
            for _ in range(int(text)):
                self.reply()
            return "array"
        raise ValueError(f"unexpected reply {line!r}")


def first_client(server, path):
    while server.poll() is None:
        try:
            return Client(path)
        except (FileNotFoundError, ConnectionRefusedError):
            time.sleep(0.01)
    sys.exit("redis-server did not start")


def serve(other, path):
    client = Client(path)
    for line in sys.stdin:
        request, _, symbol = line.rstrip("\n").partition(" ")
        if request == "reset":
            # A transaction and its watches belong to a connection.
            client.stream.close()
            client = Client(path)
            answer = "ok"
        elif symbol == "other_client_writes":
            answer = other.send("SET watched 1")
        else:
            answer = client.send(COMMANDS[symbol])
        print(answer, flush=True)


with tempfile.TemporaryDirectory() as folder:
    path = f"{folder}/redis.sock"
    # Port 0 turns TCP off. The log must stay out of standard output, which is for answers.
    options = ["--port", "0", "--unixsocket", path, "--save", "", "--dir", folder]
    with subprocess.Popen(["redis-server", *options], stdout=sys.stderr) as server:
        try:
            serve(first_client(server, path), path)
        finally:
            server.terminate()
