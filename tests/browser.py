"""A real JupyterLab in a real Chromium, which reaches nothing but that server."""

import json
import os
import re
import shutil
import socket
import subprocess
import sysconfig
import time
from contextlib import contextmanager
from urllib.parse import quote

from playwright.sync_api import expect, sync_playwright

from coursepack.course.files import write_whole
from support import require

PATIENCE = 180  # seconds before a wait gives up; only a failing test waits this long
OFFLINE = [
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
]
CHROMIUM_FLAGS = [
    # The Formgrader asks the internet for MathJax.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-gpu",  # without a screen it would be emulated, which is slow
]
NO_SEARCH = "--LanguageServerManager.autodetect=False"  # it runs npm, to find language servers
SETTINGS = {
    "lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings": {
        "fetchNews": "false"
    },
    "labconfig/page_config.json": {"buildCheck": False},  # it runs node on each visit
}
# The headless shell is Chromium without its windows, and is the lightest.
PROGRAMS = ["chromium-headless-shell", "chromium", "google-chrome"]


@contextmanager
def launch_chromium():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    require(program, "Chromium or Google Chrome")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return result


@contextmanager
def start_lab(chromium, folder, home, environment=os.environ):
    """`jupyter lab` in `folder`, with all of Jupyter's own files in `home`."""
    scripts = sysconfig.get_path("scripts")
    names = "JUPYTER_CONFIG_DIR JUPYTER_DATA_DIR JUPYTER_RUNTIME_DIR IPYTHONDIR".split()
    env = environment | {name: str(home / name) for name in names}
    env["PATH"] = os.pathsep.join([scripts, env["PATH"]])
    for name, settings in SETTINGS.items():
        write_whole(home / "JUPYTER_CONFIG_DIR" / name, json.dumps(settings).encode())
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = ["--ip=127.0.0.1", f"--port={free.getsockname()[1]}"]
    command = [shutil.which("jupyter", path=scripts), "lab", "--no-browser", "--allow-root"]
    server = subprocess.Popen([*command, *address, *OFFLINE, NO_SEARCH], cwd=folder, env=env)

    def listening():
        assert server.poll() is None, "JupyterLab stopped"
        try:
            info = json.loads(next(home.glob("*/jpserver-*.json")).read_text())
            socket.create_connection(("127.0.0.1", info["port"])).close()
        except (StopIteration, ValueError, OSError):
            return None
        return info

    try:
        info = wait_until(listening)
        with chromium.new_context(viewport={"width": 1400, "height": 1000}) as context:
            context.set_default_timeout(PATIENCE * 1000)
            context.request.get(f"{info['url']}lab?token={info['token']}")  # for its cookie
            yield Lab(context.new_page(), info["url"])
    finally:
        server.terminate()  # Jupyter then stops its kernels
        try:
            server.wait(PATIENCE)
        finally:
            server.kill()


class Lab:
    def __init__(self, page, url):
        self.page, self._url = page, url

    def visit(self, path):
        self.page.goto(self._url + quote(path))
        return self.page

    def open(self, name):
        """From the file browser, which is much quicker than a new visit."""
        self.page.locator("[data-command='filebrowser:refresh']").click()
        self.page.locator(".jp-DirListing-item", has_text=name).dblclick()
        expect(self.page.locator(".lm-TabBar-tab.jp-mod-current")).to_have_text(name)

    def menu(self, title, item):
        self.page.get_by_role("menuitem", name=title, exact=True).click()
        self.page.locator(".lm-Menu").get_by_text(item, exact=True).click()

    def formgrader(self):
        self.menu("Nbgrader", "Formgrader")
        return self.page.frame_locator("iframe[src*=formgrader]")

    def answer_dialog(self, button):
        self.page.locator(".jp-Dialog").get_by_role("button").filter(has_text=button).click()

    def notebook(self):
        """The notebook in front, once its kernel is ready."""
        expect(self.page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
        return self.page.locator(".jp-NotebookPanel:visible")

    def run_all(self):
        """Run the notebook in front as its text tells students to. Returns it when it is done."""
        panel = self.notebook()
        self.menu("Kernel", "Restart Kernel and Run All Cells…")
        self.answer_dialog("Restart")
        last = panel.locator(".jp-CodeCell").last
        number = last.locator(".jp-InputPrompt", has_text=re.compile(r"\[\d+\]"))
        output = last.locator(".jp-OutputArea-output")  # a folded cell shows no number
        expect(number.or_(output)).not_to_have_count(0)
        return panel


def press(formgrader, row, column, outcome="success"):
    """Click a button in one of the Formgrader's tables. Returns the text of its dialog."""
    formgrader.locator("tbody tr", has_text=row).locator(f"td.{column} a").click()
    dialog = formgrader.locator(".modal.in")
    text = dialog.inner_text()
    assert dialog.get_attribute("id") == f"{outcome}-modal", text
    dialog.get_by_role("button", name="OK").click()
    expect(formgrader.locator(".modal, .modal-backdrop")).to_have_count(0)
    return text
