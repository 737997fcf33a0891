"""TLS to a loopback server fails, and then succeeds once the system's file has its certificate."""

import json
import os
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SYSTEM_FILES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
)
TOKEN = {"access_token": "test-token", "expires_in": 3600, "token_type": "Bearer"}
REFUSAL = {"error": {"code": 403, "message": "the test server has no data"}}


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.paths.append(self.path)
        status, reply = (200, TOKEN) if self.path == "/token" else (403, REFUSAL)
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_HEAD = do_POST = answer

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"https://127.0.0.1:{self.server_port}"
        self.paths = []
        self.connections = 0
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain("certificate.pem", "key.pem")

    def get_request(self):
        connection, address = super().get_request()
        self.connections += 1
        return self.tls.wrap_socket(connection, server_side=True), address


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def trusted_by_the_system():
    """The mount is seen in this namespace only."""
    system = next(path for path in map(Path, SYSTEM_FILES) if path.exists())
    extended = Path("trusted.pem")
    extended.write_bytes(system.read_bytes() + b"\n" + Path("certificate.pem").read_bytes())
    subprocess.run(["mount", "--bind", extended, system], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", system], check=True)


def ask_bigquery(program, server):
    """The token comes through Google's client library, and the query through Stowline's own."""
    user = {"type": "authorized_user", "token_uri": f"{server.url}/token"}
    user |= dict.fromkeys(("client_id", "client_secret", "refresh_token"), "test")
    Path("user.json").write_text(json.dumps(user))
    command = [program, "query", "bigquery://test-project", "SELECT 1", "--endpoint", server.url]
    command += ["--retry-delay=0.01", "--retry-timeout=0.1"]
    environment = {**os.environ, "GOOGLE_APPLICATION_CREDENTIALS": "user.json"}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


def read_object(program, server, url):
    """Arrow has a client of its own for each kind of store."""
    environment = {
        **os.environ,
        **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "test"),
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": server.url,
        "CLOUD_STORAGE_EMULATOR_ENDPOINT": server.url,
        "GOOGLE_APPLICATION_CREDENTIALS": "user.json",
    }
    command = [program, "load", url, "--into=unused.duckdb"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


def check(program):
    with serving() as server:
        done = ask_bigquery(program, server)
        assert done.returncode != 0 and server.connections and not server.paths, done.stderr
        with trusted_by_the_system():
            done = ask_bigquery(program, server)
            assert server.paths[:1] == ["/token"], done.stderr
            assert REFUSAL["error"]["message"] in done.stderr, done.stderr
            for scheme in ("s3", "gs"):
                done = read_object(program, server, f"{scheme}://{scheme}-bucket/orders.jsonl")
                assert any(f"{scheme}-bucket" in path for path in server.paths), done.stderr
