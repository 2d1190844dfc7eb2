"""The page and its routes: put together around one assistant, served on this machine only, and guarded."""

import hmac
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

from flask import Flask, Response, current_app, make_response, redirect, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.local import LocalProxy
from werkzeug.serving import WSGIRequestHandler, make_server

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem, UsageProblem, as_problem
from blog_topics.llm.providers import PROVIDERS
from blog_topics.llm.settings import is_loopback
from blog_topics.models import MOST_TOPICS, TOPICS_PER_RUN, Json
from blog_topics.reporter import Reporter
from blog_topics.text import limits, messages
from blog_topics.text.messages import LANGUAGES, say, section
from blog_topics.text.secrets import mask_keys
from blog_topics.web import importing, posts, settings, topics, writing
from blog_topics.web.api import Jobs, Report, report
from blog_topics.workspace import Workspace

HOST = "127.0.0.1"
DEFAULT_PORT = 8765
_DESKTOP = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
_LANGUAGE_COOKIE = "blog_topics_language"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_STATUSES = {"foreign_request": 403, "no_token": 403, "busy": 409, "unexpected": 500}


class _Handler(WSGIRequestHandler):
    timeout = 60  # seconds of silence, after which a request that has stalled gives up its thread


def serve(root: Path, port: int | None, reporter: Reporter, language: str | None = None) -> None:
    """Until Ctrl+C. Port 0 takes any free one. With no `language`, the page is in the browser's."""
    with _listen(port, reporter) as listener:
        bound = listener.getsockname()[1]
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        app = create_app(root, messages.language.get(), reporter)
        server = make_server(HOST, bound, app, threaded=True, request_handler=_Handler, fd=listener.fileno())
        home, in_language = f"http://{HOST}:{bound}/", f"&lang={language}" if language else ""
        url = f"{home}?token={app.config['TOKEN']}{in_language}"
        reporter.notice(say("notice.serving", url=url))
        # With no desktop, a text browser would take over the terminal.
        if reporter.can_ask and (sys.platform in ("win32", "darwin") or any(map(os.environ.get, _DESKTOP))):
            # Other accounts can read a browser's command line, so it gets an address that works only once.
            app.config["TICKETS"][ticket := secrets.token_hex(16)] = url
            # Opening may not return until the browser is closed.
            threading.Thread(target=webbrowser.open, args=(f"{home}?ticket={ticket}",), daemon=True).start()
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
    app.config.update(MAX_CONTENT_LENGTH=4 * limits.MEGABYTE, TOKEN=secrets.token_hex(16), TICKETS={})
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

    for area in (topics, writing, posts, importing, settings):
        app.register_blueprint(area.routes, url_prefix="/api")
    app.add_url_rule("/", "page", _page)
    app.after_request(_finish)
    app.register_error_handler(Exception, _explain)
    return app


def _page() -> Response:
    """In the language that was chosen, now or earlier, and else in the browser's."""
    if address := current_app.config["TICKETS"].pop(request.args.get("ticket"), None):
        return make_response(redirect(address))
    chosen = request.args.get("lang") or request.cookies.get(_LANGUAGE_COOKIE)
    wanted = [chosen, *(tag[:2].lower() for tag in request.accept_languages.values())]
    messages.language.set(next((code for code in wanted if code in LANGUAGES), messages.language.get()))
    token = request.args.get("token", "")
    page = render_template(
        "page.html",
        text=section("page"),
        language=messages.language.get(),
        token=token if _is_the_token(token) else None,
        locked=say("error.no_token", url=request.host_url),
        counts=range(1, MOST_TOPICS + 1),
        usual_count=TOPICS_PER_RUN,
        limits=limits,
        providers=[(provider, is_loopback(provider.base_url)) for provider in PROVIDERS],
    )
    response = make_response(page)
    if chosen in LANGUAGES:
        # Unlike the page's own storage, a cookie is still there when the next start has another port.
        response.set_cookie(_LANGUAGE_COOKIE, chosen, max_age=timedelta(days=400), samesite="Strict")
    return response


def _refuse_strangers() -> None:
    """A click spends the user's money, and a path names any folder, so only the page itself is served."""
    host = request.headers.get("Host", "")
    name, _, port = host.partition(":")
    # Another name for this address is how a site gets round the browser's own rule (DNS rebinding).
    if name not in (HOST, "localhost") or (port or "80") != request.environ["SERVER_PORT"]:
        raise Problem("foreign_request")
    if request.endpoint in ("page", "static"):
        return
    is_own_site = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
    if not is_own_site or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        raise Problem("foreign_request")
    if not _is_the_token(request.headers.get("X-Token", "")):
        raise Problem("no_token", url=request.host_url)


def _is_the_token(given: str) -> bool:
    return given.isascii() and hmac.compare_digest(given, current_app.config["TOKEN"])


def _explain(error: Exception) -> tuple[Json, int]:
    if isinstance(error, RequestEntityTooLarge):
        limit = (request.max_content_length or 0) // limits.MEGABYTE
        return Problem("request_too_large", limit=limit).to_json(), 413
    if isinstance(error, HTTPException):
        return Problem("bad_page_request").to_json(), error.code or 400
    problem = as_problem(error)
    return problem.to_json(), _STATUSES.get(problem.code, 400 if isinstance(problem, UsageProblem) else 422)


def _finish(response: Response) -> Response:
    if response.is_json:
        is_action = request.method == "POST" and response.status_code == 200
        answer = response.get_json() | (report.get().to_json() if is_action else {})
        response.set_data(mask_keys(current_app.json.dumps(answer)))
    response.headers.update(_HEADERS)
    return response
