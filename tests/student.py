"""A student at a handout, who runs its cells in a real kernel as an editor would."""

import html
import os
import re
import time
from contextlib import contextmanager

from jupyter_client.manager import start_new_kernel

from coursepack.demo import model_answers
from support import RESET, blank

# What an editor sends along with a cell's code.
EDITORS = {
    "jupyterlab": lambda cell, deleted: {"cellId": cell, "deletedCells": deleted},
    "colab": lambda cell, deleted: {"colab": {"cell_id": cell}},
}
# An answer to caesar's exercise without points. The master has none, since it is not graded.
WARM_UP = """def grootste_som(L):
    return max(L[0] + grootste_som(L[2:]), grootste_som(L[1:])) if L else 0"""
# Much quicker than a restart: the kernel loses its names, its history and all of puzzlekit.
FORGET = f"""import sys
for name in [name for name in sys.modules if name.startswith("puzzlekit")]:
    del sys.modules[name]
for hooks in get_ipython().events.callbacks.values():
    hooks[:] = [hook for hook in hooks if "puzzlekit" not in getattr(hook, "func", hook).__module__]
del get_ipython().history_manager.input_hist_parsed[1:]
{RESET}"""


@contextmanager
def start_kernel():
    same_set_order = os.environ | {"PYTHONHASHSEED": "0"}
    manager, client = start_new_kernel(kernel_name="python3", env=same_set_order)
    try:
        yield manager, client
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def words(markup):
    return html.unescape(re.sub("<[^>]+>", "", markup))


class Student:
    def __init__(self, kernel, course, assignment, editor="jupyterlab"):
        self.manager, self.client = kernel
        self.editor = editor
        self.folder = course.release(assignment)
        self.cells = {c.id: c.source for c in blank(course, assignment).cells}
        self.model = model_answers(course, assignment)
        self.deleted = []
        self.forget()
        self.run(*(name for name in self.cells if name.startswith(("setup", "supplied"))))

    def forget(self):
        self.type("", f"{FORGET}\n%cd -q {self.folder}")

    def restart(self):
        self.manager.restart_kernel(now=True, cwd=self.folder)
        self.client.wait_for_ready(timeout=120)

    def interrupt(self, cell, source, seconds):
        """Runs a cell, and presses the stop button so much later, whether it is done or not."""
        request = self._send(cell, source)
        next(self._messages(request))
        time.sleep(seconds)
        self.manager.interrupt_kernel()
        self.client.wait_for_ready(timeout=120)  # a stop at the very end costs the cell's reply

    def _send(self, cell, source):
        content = {"code": source, "silent": False, "stop_on_error": False}
        request = self.client.session.msg("execute_request", content)
        request["metadata"] = EDITORS[self.editor](cell, self.deleted)
        self.client.shell_channel.send(request)
        self.deleted = []
        return request

    def type(self, cell, source, stop=False):
        """Returns the words that appear under the cell. `stop` presses stop at a first print."""
        request = self._send(cell, source)
        self.outputs = []
        shown = []
        for content in self._messages(request):
            if stop and "text" in content:
                time.sleep(0.2)
                self.manager.interrupt_kernel()
            elif "data" in content:
                data = content["data"]
                self.outputs.append(data)
                shown.append(
                    words(data["text/html"]) if "text/html" in data else data["text/plain"]
                )
            elif "text" in content or "traceback" in content:
                shown.append(content.get("text") or "\n".join(content["traceback"]))
        reply = self.client.get_shell_msg(timeout=120)
        while reply["parent_header"]["msg_id"] != request["header"]["msg_id"]:  # an earlier one's
            reply = self.client.get_shell_msg(timeout=120)
        self.goes_on = reply["content"]["status"] == "ok"
        return "\n".join(shown)

    def _messages(self, request):
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            if message["parent_header"].get("msg_id") == request["header"]["msg_id"]:
                if message["content"].get("execution_state") == "idle":
                    return
                yield message["content"]

    def run(self, *cells):
        return [self.type(cell, self.cells[cell]) for cell in cells][-1]

    def solve(self, name, right="", wrong=""):
        assert right in self.model[name]
        return self.type(name, self.model[name].replace(right, wrong, 1))
