"""`serve`: a model's server, which its job starts and which cannot outlive that job."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import httpx

from medsens.errors import MedsensError
from medsens.models.endpoint import PORT, ServerSpec

_GRACE = 5  # seconds between SIGTERM and SIGKILL
_LAST_LINES = 20
# A watchman in the server's process group reads a pipe from this process. However this process
# ends, SIGKILL included, the pipe closes, and the watchman ends the group.
_WATCHED = f"""exec 3<&0 </dev/null
(trap '' TERM; read _ <&3; kill -TERM 0; sleep {_GRACE}; kill -KILL 0) &
exec bash -c "$1" 3<&-"""


class OwnServer:
    def __init__(self, spec: ServerSpec) -> None:
        self._spec = spec
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            ["bash", "-c", _WATCHED, "serve", PORT.sub(str(self.port), spec.serve or "")],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            env=os.environ | spec.server_variables(self.port),
            start_new_session=True,  # so that Ctrl-C leaves it to finish the calls in flight
        )

    def wait_until_ready(self) -> None:
        print(f"{self._spec.title}: starting its server on port {self.port}.", file=sys.stderr)
        deadline = time.monotonic() + self._spec.serve_timeout
        url = f"http://127.0.0.1:{self.port}/health"
        while time.monotonic() < deadline:
            if death := self.death(wait=0.2):
                raise death
            # Any answer will do, but the one that servers give while their weights load.
            with suppress(httpx.HTTPError):
                if httpx.get(url, timeout=5, trust_env=False).status_code not in (502, 503):
                    return
        raise self._failure(
            f"did not answer within {self._spec.serve_timeout:g} s. It must listen on 127.0.0.1 "
            "and {{port}}; if it is slow to start, raise serve_timeout"
        )

    def death(self, wait: float) -> MedsensError | None:
        with suppress(subprocess.TimeoutExpired):
            status = self._process.wait(wait)
            return self._failure(f"ended with status {status}" if status else "left the foreground")
        return None

    def stop(self) -> None:
        with self._log, self._process:
            for number in (signal.SIGTERM, signal.SIGKILL):
                with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(self._process.pid, number)
                    self._process.wait(_GRACE)

    def _failure(self, what: str) -> MedsensError:
        log = self._log.fileno()
        end = os.pread(log, 8000, max(0, os.fstat(log).st_size - 8000)).decode(errors="replace")
        lines = self._spec.hide("\n".join(end.splitlines()[-_LAST_LINES:]))
        return MedsensError(f"The server of {self._spec.title} {what}. Its last lines:\n{lines}")
