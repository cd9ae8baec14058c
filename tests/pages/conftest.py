import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from rankedcucb.campaign.example_park import write_park

PATIENCE = int(os.environ.get("PATIENCE", 180_000))  # ms. A first plan may have to be compiled.


@pytest.fixture(scope="session")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    chromium = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    if not chromium:
        pytest.skip("Chromium is not on PATH. Install it, or set CHROMIUM to its program.")
    with api.sync_playwright() as playwright:
        api.expect.set_options(timeout=PATIENCE)
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_page(browser):
    """Pages fail their test on any script error, browser dialog, or request to another origin."""
    context, faults, origins = browser.new_context(), [], set()
    context.set_default_timeout(PATIENCE)

    def note(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    def new_page():
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append("a dialog opened"), dialog.dismiss()))
        page.on("request", lambda sent: origins.add(sent.url.removeprefix("blob:").split("/")[2]))
        return page

    yield new_page
    context.close()
    assert not faults and len(origins) == 1


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def odd_names():
    return ["</script><img src=x onerror=alert(1)>", "老虎谷", "وادي النمر"]


@pytest.fixture
def odd_cells(write, odd_names):
    rows = [
        f"{name},{30 + k / 100},0.0{k % 2},{9 - 2 * k},{k + 1},{odd_names[k % 2]}"
        for k, name in enumerate([*odd_names, "D", "E"])
    ]
    return write("odd.csv", "\n".join(["id,lon,lat,<i>虎</i>,pig,post", *rows]))


@pytest.fixture(scope="session")
def raw(tmp_path_factory):
    """The synthetic park's files."""
    write_park(folder := tmp_path_factory.mktemp("raw"))
    return folder


@pytest.fixture
def serve(tmp_path):
    """Start the app, for park.campaign in the test's folder. Gives its link, and its process."""
    with ExitStack() as servers:

        def serve(*words):
            command = [sys.executable, "-m", "rankedcucb", "serve", *words]
            server = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
            servers.enter_context(server)
            servers.callback(server.terminate)
            return server.stdout.readline().strip(), server

        yield serve


@pytest.fixture
def link(serve):
    return serve()[0]


class App:
    """A tab, worked by keyboard."""

    def __init__(self, page, link):
        self.page = page
        page.goto(link)
        self.settle()

    def settle(self):
        self.page.wait_for_function(
            "() => campaign.version && !progress.jobs.size || byId('question').open"
        )

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).first

    def press(self, name):
        self.button(name).press("Enter")
        self.page.wait_for_timeout(30)
        self.settle()

    def field(self, name):
        return self.page.locator(f"[name={name}]:visible")

    def fill(self, **texts):
        for name, text in texts.items():
            self.field(name).fill(text)
            self.field(name).blur()
        self.settle()

    def choose(self, name, *files):
        self.field(name).set_input_files(files)
        self.settle()

    def more(self):
        self.page.locator("summary:visible", has_text="More options").press("Enter")

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return download.value

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    @property
    def error(self):
        return self.text(".error:visible")


@pytest.fixture
def open_app(new_page, link):
    return lambda: App(new_page(), link)
