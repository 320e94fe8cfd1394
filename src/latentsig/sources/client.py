"""Requests with time-outs, retries and a rate limit."""

import os
from collections.abc import Callable
from time import monotonic, sleep
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
import urllib3

from latentsig.core.errors import InputError

Answer = TypeVar("Answer")

ATTEMPTS = 4
FIRST_WAIT = 1.0
LONGEST_WAIT = 60.0
TIMEOUT = (10, 60)
# NCBI allows three requests a second, or ten with a key. The other hosts get the same courtesy.
INTERVAL = 0.34
INTERVAL_WITH_KEY = 0.11


class NotFoundError(InputError):
    pass


class UnusableError(Exception):
    """An answer that is not the data, and might be next time."""


class Client:
    def __init__(self) -> None:
        self.key = os.environ.get("NCBI_API_KEY")
        self._asked: dict[str, float] = {}
        self._session = requests.Session()
        self._session.headers["User-Agent"] = "latentsig"

    def _pace(self, host: str, keyed: bool) -> None:
        interval = INTERVAL_WITH_KEY if keyed else INTERVAL
        due = self._asked.get(host, 0) + interval
        sleep(max(0, due - monotonic()))
        self._asked[host] = monotonic()

    def ask(self, url: str, take: Callable[[requests.Response], Answer], **request: Any) -> Answer:
        """What `take` makes of the answer. A request with `json` is a POST."""
        method = "POST" if "json" in request else "GET"
        host = urlsplit(url).netloc
        wait = 0.0
        for attempt in range(ATTEMPTS):
            sleep(wait)
            self._pace(host, "api_key" in request.get("params", {}))
            wait = FIRST_WAIT * 2**attempt
            try:
                with self._session.request(method, url, stream=True, timeout=TIMEOUT, **request) as answer:
                    if answer.ok:
                        return take(answer)
                    problem = f"status {answer.status_code}"
                    if answer.status_code in (404, 410):
                        raise NotFoundError(
                            f"{url}: not found ({problem}). Check the name, or change the address with --sources."
                        )
                    if answer.status_code == 403:
                        # NCBI says so under load, and a bucket that cannot be listed for a file that is not there.
                        problem += ", which means a busy server or a wrong name"
                    elif answer.status_code < 500 and answer.status_code not in (408, 429):
                        break
                    asked = answer.headers.get("Retry-After", "")
                    if asked.isdecimal():
                        wait = min(float(asked), LONGEST_WAIT)
            except UnusableError as error:
                problem = str(error)
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                # The library's own text would repeat the query, and with it any key.
                problem = f"the connection failed or was cut: {type(error).__name__}"
        raise InputError(f"{url}: {problem}. Nothing was kept. Try again later, or change the address with --sources.")

    def json(self, url: str, pick: Callable[[Any], Answer], **request: Any) -> Answer:
        def take(answer: requests.Response) -> Answer:
            try:
                return pick(answer.json())
            except (ValueError, KeyError, TypeError, AttributeError):
                raise UnusableError("the answer is not what this service documents") from None

        return self.ask(url, take, **request)
