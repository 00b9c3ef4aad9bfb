"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content):
    return {"choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}]}


class MockServer(ThreadingHTTPServer):
    """`reply(body)` gives a completion's text, or a status with its error."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address, self.reply = f"http://127.0.0.1:{self.server_port}/v1", None
        self.asked, self.keys, self.files, self.batches, self.finished = [], set(), {}, [], True
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, body):
        reply = self.reply(body)
        return (reply[0], {"error": reply[1]}) if isinstance(reply, tuple) else (200, completion(reply))

    def run_batch(self, input_file):
        """Results come back in reverse, with the failures in a file of their own."""
        name, results = f"b{len(self.batches)}", {True: [], False: []}
        for line in reversed(self.files[input_file]):
            status, body = self.answer(line["body"])
            results[status == 200].append(
                {"custom_id": line["custom_id"], "response": {"status_code": status, "body": body}}
            )
        self.files |= {f"{name}-out": results[True], f"{name}-errors": results[False]}
        self.batches.append(
            {
                "id": name,
                "input_file_id": input_file,
                "output_file_id": f"{name}-out",
                "error_file_id": f"{name}-errors",
            }
        )
        return self.batches[-1]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw, server = self.rfile.read(int(self.headers["Content-Length"])), self.server
        server.keys.add(self.headers["Authorization"])
        if self.path.endswith("/files"):
            name = f"f{len(server.batches)}"
            server.files[name] = [json.loads(line) for line in re.findall(rb'\{"custom_id".*', raw)]
            self.send(200, {"id": name})
        elif self.path.endswith("/batches"):
            self.send(200, server.run_batch(json.loads(raw)["input_file_id"]))
        elif self.path.endswith("/embeddings"):
            vectors = [[text.count(letter) + 0.1 for letter in "aeiou"] for text in json.loads(raw)["input"]]
            self.send(200, {"data": [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)]})
        else:
            server.asked.append(body := json.loads(raw))
            self.send(*server.answer(body))

    def do_GET(self):
        kind, name = self.path.split("/")[2:4]
        if kind == "files":
            self.send(200, *self.server.files[name])
        elif self.server.finished:
            self.send(200, self.server.batches[int(name[1:])] | {"status": "completed"})
        else:
            self.send(401, {"error": {"message": "Cut off."}})

    def do_DELETE(self):
        del self.server.files[self.path.split("/")[3]]
        self.send(200, {"deleted": True})

    def send(self, status, *lines):
        content = "\n".join(map(json.dumps, lines)).encode()
        self.send_response(status)
        for header in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            "Location": "/v1/elsewhere",
        }.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
