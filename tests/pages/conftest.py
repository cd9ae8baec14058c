import os
import shutil
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    chromium = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    if not chromium:
        pytest.skip("Chromium is not on PATH. Install it, or set CHROMIUM to its program.")
    with api.sync_playwright() as playwright:
        api.expect.set_options(timeout=90_000)
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page that fails its test on any console error, dialog, or request to another origin."""
    context, faults, origins = browser.new_context(), [], set()
    page = context.new_page()
    page.set_default_timeout(90_000)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append("a dialog opened"), dialog.dismiss()))
    page.on("request", lambda request: origins.add(request.url.removeprefix("blob:").split("/")[2]))
    yield page
    context.close()
    assert not faults and len(origins) == 1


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


@pytest.fixture
def link(tmp_path):
    """The link to a running app, whose campaign is park.campaign in the test's folder."""
    command = [sys.executable, "-m", "rankedcucb", "serve"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()
