"""Opens a page in real Chromium or Firefox, with the network off."""

import json
import queue
import shutil
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

PHONE_PX, LAPTOP_PX, DESKTOP_PX = 390, 1024, 1440
# A new profile calls its maker's servers, so the test's own server is its proxy, and refuses.
FIREFOX_PREFERENCES = """user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", "127.0.0.1"); user_pref("network.proxy.http_port", {port});
user_pref("network.proxy.ssl", "127.0.0.1"); user_pref("network.proxy.ssl_port", {port});
user_pref("network.proxy.failover_direct", false); user_pref("network.proxy.allow_bypass", false);
user_pref("network.connectivity-service.enabled", false); user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.dns.disablePrefetch", true); user_pref("browser.aboutwelcome.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
"""
FIREFOX_HOST = """<!doctype html>
<iframe src="page.html{link}" height="800" frameborder="0"></iframe>
<script>
const frame = document.querySelector("iframe"), answers = [];
const tell = (answer) => fetch("/", {{ method: "POST", body: JSON.stringify(answer) }});
frame.width = {widths_px}[0];
frame.onload = async () => {{
  frame.contentWindow.onerror = tell;
  frame.contentWindow.console.error = (error) => tell(String(error));
  try {{
    for (const width of {widths_px}) {{
      frame.width = width;
      frame.getBoundingClientRect();
      answers.push(await frame.contentWindow.eval({script})());
    }}
    tell(answers);
  }} catch (error) {{
    tell(`${{error}} ${{error.stack}}`);
  }}
}};
</script>"""


@contextmanager
def chromium():
    """Yield the browser."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


def wait_for_charts(page):
    page.wait_for_selector("body[data-charts=drawn]", timeout=300_000)


def unfold(page):
    """Open every section and exhibit, and wait for their charts."""
    page.evaluate("for (const one of all('details')) one.open = true; drawCharts()")
    wait_for_charts(page)


@contextmanager
def tab(browser, path, width_px=DESKTOP_PX):
    """Yield the report as it opens. It must log no error and fetch nothing."""
    faults = []
    with browser.new_context(offline=True, viewport={"width": width_px, "height": 800}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent.url))
        page.goto(path.as_uri())
        wait_for_charts(page)
        yield page
    assert not faults


@contextmanager
def opened(path):
    """Yield the report, unfolded, with its charts drawn."""
    with chromium() as browser, tab(browser, path) as page:
        unfold(page)
        yield page


def in_firefox(path, script, widths_px, profile, link=""):
    """Return what the function `script` gives in the page, at each width in turn.

    Playwright cannot drive the system's Firefox, so the page runs in a frame and reports back.
    """
    if not (firefox := shutil.which("firefox")):
        pytest.skip("firefox is not on the PATH")
    host = FIREFOX_HOST.format(link=link, widths_px=list(widths_px), script=json.dumps(script))
    pages, told = {"/": host.encode(), "/page.html": path.read_bytes()}, queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in pages else 403)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(pages.get(self.path, b""))

        def do_POST(self):
            if self.path == "/":
                told.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        profile.mkdir()
        (profile / "user.js").write_text(FIREFOX_PREFERENCES.format(port=server.server_port))
        window = ["--headless", "--window-size", f"{DESKTOP_PX + 60},1000"]
        address = f"http://127.0.0.1:{server.server_port}/"
        with subprocess.Popen([firefox, *window, "--profile", profile, address]) as process:
            try:
                return told.get(timeout=400)
            finally:
                process.terminate()
                server.shutdown()
