"""A download server on loopback, which can be told to misbehave."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def made_up_esol(rows=1128):
    """A file with ESOL's layout and size, and none of its data."""
    lines = [f"m{k},0,0,0,0,0,0,0,{-k % 7},{'C' * (1 + k % 9)}O" for k in range(rows)]
    return "\n".join(["id,a,b,c,d,e,f,g,measured,smiles", *lines, ""]).encode()


@contextmanager
def mirror(content):
    """`content(path)` gives the bytes, or None. Set `.fault` on the server that this yields."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            body = None if server.fault == "missing" else content(self.path)
            if body is None:
                return self.send_error(404)
            if server.fault == "portal":
                body = b"<html>\nPlease sign in\n</html>\n"
            self.send_response(200)
            if server.fault != "cut, no length":
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return self.wfile.write(body[: len(body) // 2] if "cut" in server.fault else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.fault, server.requests = "", []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
