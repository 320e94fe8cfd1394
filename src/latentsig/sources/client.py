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

ATTEMPTS, FIRST_WAIT, LONGEST_WAIT = 4, 1.0, 60.0
TIMEOUT = (10, 60)
# NCBI allows three requests a second, or ten with a key. The other hosts get the same courtesy.
INTERVAL, INTERVAL_WITH_KEY = 0.34, 0.11


class NotFoundError(InputError):
    pass


class UnusableError(Exception):
    """An answer that is not the data, and might be next time."""


class Client:
    def __init__(self) -> None:
        self.key = os.environ.get("NCBI_API_KEY")
        self._session, self._asked = requests.Session(), dict[str, float]()
        self._session.headers["User-Agent"] = "latentsig"

    def _pace(self, host: str, keyed: bool) -> None:
        sleep(max(0, self._asked.get(host, 0) + (INTERVAL_WITH_KEY if keyed else INTERVAL) - monotonic()))
        self._asked[host] = monotonic()

    def ask(self, url: str, take: Callable[[requests.Response], Answer], **request: Any) -> Answer:
        """What `take` makes of the answer. A request with `json` is a POST."""
        wait, host = 0.0, urlsplit(url).netloc
        for attempt in range(ATTEMPTS):
            sleep(wait)
            self._pace(host, "api_key" in request.get("params", {}))
            wait = FIRST_WAIT * 2**attempt
            try:
                with self._session.request(
                    "POST" if "json" in request else "GET", url, stream=True, timeout=TIMEOUT, **request
                ) as answer:
                    if answer.ok:
                        return take(answer)
                    problem, asked = f"status {answer.status_code}", answer.headers.get("Retry-After", "")
                    if answer.status_code in (404, 410):
                        raise NotFoundError(
                            f"{url}: not found ({problem}). Check the name, or change the address with --sources."
                        )
                    if answer.status_code == 403:
                        # NCBI says so under load, and a bucket that cannot be listed for a file that is not there.
                        problem += ", which means a busy server or a wrong name"
                    elif answer.status_code < 500 and answer.status_code not in (408, 429):
                        break
                    wait = min(float(asked), LONGEST_WAIT) if asked.isdecimal() else wait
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
