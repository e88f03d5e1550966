"""The least that a receiver can do: verify the signature, and put the body on disk for good.

bare_receiver.py DIR
"""

import hashlib
import hmac
import logging
import os
import sys
import uuid

import waitress
from flask import Flask, request

app = Flask(__name__)


@app.post("/webhooks/autopseo")
def receive():
    raw, secret = request.get_data(), os.environ["AUTOPSEO_SECRET"].encode()
    signed = request.headers["X-AutoPSEO-Timestamp"].encode() + b"." + raw
    expected = "sha256=" + hmac.new(secret, signed, hashlib.sha256).hexdigest()
    if not hmac.compare_digest(expected, request.headers["X-AutoPSEO-Signature"]):
        return {"error": "bad_signature"}, 401
    with open(os.path.join(sys.argv[1], f"{uuid.uuid4()}.json"), "wb") as file:
        file.write(raw)
        file.flush()
        os.fsync(file.fileno())
    return {"ok": True}


if __name__ == "__main__":
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = waitress.create_server(app, host="127.0.0.1", port=0, threads=8)
    print(f"127.0.0.1:{server.effective_port}", flush=True)
    server.run()
