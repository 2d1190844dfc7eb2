"""The page and its routes: put together around one assistant, served on this machine only, and guarded."""

import logging
import mimetypes
import os
import secrets
import socket
import sys
import threading
import webbrowser
from datetime import timedelta
from pathlib import Path
from typing import cast

from flask import Flask, Response, current_app, make_response, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.local import LocalProxy
from werkzeug.serving import WSGIRequestHandler, make_server

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem, UsageProblem, as_problem
from blog_topics.llm.providers import PROVIDERS
from blog_topics.llm.settings import is_loopback
from blog_topics.models import MOST_TOPICS, TOPICS_PER_RUN, Json
from blog_topics.reporter import Reporter
from blog_topics.sources.entries import UnclearColumns
from blog_topics.text import limits, messages
from blog_topics.text.messages import LANGUAGES, say, section
from blog_topics.text.secrets import mask_keys
from blog_topics.web import blog, open_routes, settings, topics
from blog_topics.web.api import Jobs, Report, assistant, has_token, report
from blog_topics.workspace import Workspace

HOST = "127.0.0.1"
DEFAULT_PORT = 8765
_DESKTOP = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
_LANGUAGE_COOKIE = "blog_topics_language"
_WORK_WITH_DAMAGED_MEMORY = ("cancel", "ideas", "import", "model", "recover", "unlist", "verdict")
_STATUSES = {"foreign_request": 403, "no_token": 403, "busy": 409, "memory_damaged": 409, "topic_gone": 409}


class _Handler(WSGIRequestHandler):
    timeout = 60  # seconds of silence, after which a request that has stalled gives up its thread


def serve(root: Path, port: int | None, reporter: Reporter, language: str | None = None) -> None:
    """Until Ctrl+C. Port 0 takes any free one. With no `language`, the page is in the browser's."""
    with _listen(port, reporter) as listener:
        bound = listener.getsockname()[1]
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        app = create_app(root, messages.language.get(), reporter)
        server = make_server(HOST, bound, app, threaded=True, request_handler=_Handler, fd=listener.fileno())
        url = f"http://{HOST}:{bound}/?token={app.config['TOKEN']}"
        if language:
            url += f"&lang={language}"
        reporter.notice(say("notice.serving", url=url))
        # With no desktop, a text browser would take over the terminal.
        if reporter.can_ask and (sys.platform in ("win32", "darwin") or any(map(os.environ.get, _DESKTOP))):
            # Opening may not return until the browser is closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server.serve_forever()  # returns on Ctrl+C


def _listen(port: int | None, reporter: Reporter) -> socket.socket:
    # Bound here, because werkzeug answers a taken port by printing and exiting.
    wanted = DEFAULT_PORT if port is None else port
    try:
        return socket.create_server((HOST, wanted))
    except OverflowError:
        raise UsageProblem("bad_port", port=wanted) from None
    except OSError:
        if port is not None:
            raise Problem("port_taken", port=port) from None
    reporter.warn(say("warning.other_port", port=wanted))
    return socket.create_server((HOST, 0))


def create_app(root: Path, default_language: str, terminal: Reporter) -> Flask:
    # Windows takes these from its registry, where a wrong one makes the browser refuse the file.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__, template_folder=".")
    app.config.update(MAX_CONTENT_LENGTH=limits.MEGABYTE, TOKEN=secrets.token_hex(16))
    # One assistant serves every request, so what it says goes to the report of the one that asked.
    workspace = Workspace(root, cast(Reporter, LocalProxy(report)))
    app.extensions.update(assistant=Assistant(workspace), jobs=Jobs())

    @app.before_request
    def prepare() -> None:
        asked = request.args.get("lang", "")
        messages.language.set(asked if asked in LANGUAGES else default_language)
        # The page looks again and again, and only what it does is worth repeating in the terminal.
        report.set(Report(echo=terminal if request.method == "POST" else Reporter()))
        _refuse_strangers()
        route = request.path.removeprefix("/api/")
        if _needs_token() and request.method == "POST" and route not in _WORK_WITH_DAMAGED_MEMORY:
            # Found out first, as a step may cost money or write a file before it comes to change memory.
            assistant.memory.file.require_sound()

    for area in (topics, blog, settings, open_routes):
        app.register_blueprint(area.routes)
    app.add_url_rule("/", view_func=_page)
    app.after_request(_add_headers)
    app.register_error_handler(Exception, _explain)
    return app


def _page() -> Response:
    """In the language that was chosen, now or earlier, and else in the browser's."""
    chosen = request.args.get("lang") or request.cookies.get(_LANGUAGE_COOKIE)
    wanted = [chosen, *(tag[:2].lower() for tag in request.accept_languages.values())]
    messages.language.set(next((code for code in wanted if code in LANGUAGES), messages.language.get()))
    page = render_template(
        "page.html",
        text=section("page"),
        language=messages.language.get(),
        token=current_app.config["TOKEN"] if has_token() else None,
        locked=say("error.no_token", url=request.host_url),
        counts=range(1, MOST_TOPICS + 1),
        usual_count=TOPICS_PER_RUN,
        providers=[(provider, is_loopback(provider.base_url)) for provider in PROVIDERS],
    )
    response = make_response(page)
    if chosen in LANGUAGES:
        # Unlike the page's own storage, a cookie is still there when the next start has another port.
        response.set_cookie(_LANGUAGE_COOKIE, chosen, max_age=timedelta(days=400), samesite="Strict")
    return response


def _explain(error: Exception) -> tuple[Json, int]:
    if isinstance(error, RequestEntityTooLarge):
        limit = (request.max_content_length or 0) // limits.MEGABYTE
        return Problem("request_too_large", limit=limit).to_json(), 413
    if isinstance(error, HTTPException):
        return Problem("bad_page_request").to_json(), error.code or 400
    problem = as_problem(error)
    is_known = _needs_token() and problem.code != "unexpected"
    usual = 400 if isinstance(problem, UsageProblem) else 422 if is_known else 500
    answer: Json = problem.to_json()
    if isinstance(problem, UnclearColumns):
        answer["error"]["columns"] = problem.columns
    return answer, _STATUSES.get(problem.code, usual)


# A click spends the user's money, and a path names any folder. So each request is asked where it is from.

_HOSTS = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _needs_token() -> bool:
    return request.blueprint not in (None, open_routes.routes.name)


def _refuse_strangers() -> None:
    host, is_reading = request.headers.get("Host", ""), request.method in ("GET", "HEAD")
    name, _, port = host.partition(":")
    # Another name for this address is how a site gets round the browser's own rule (DNS rebinding).
    is_own_host = name in _HOSTS and (port or "80") == request.environ["SERVER_PORT"]
    # "none" is an address that the user typed.
    is_own_site = request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
    is_own_site &= request.headers.get("Origin", f"http://{host}") == f"http://{host}"
    # A form on another site can send neither kind of body, and a script there may not without our leave.
    is_upload = request.endpoint == "blog.upload" and request.mimetype == "application/octet-stream"
    is_from_the_page = is_own_site and (is_reading or request.is_json or is_upload)
    if not is_own_host or not (is_from_the_page or (is_reading and not _needs_token())):
        raise Problem("foreign_request")
    if _needs_token() and not has_token():
        raise Problem("no_token", url=request.host_url)


def _add_headers(response: Response) -> Response:
    if response.is_json:
        response.set_data(mask_keys(response.get_data(as_text=True)))
    response.headers.update(_HEADERS)
    return response
