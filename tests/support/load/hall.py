"""A class that sits a quiz on a running site, each making the requests that their browser would."""

import asyncio
import json
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from urllib.parse import urlencode

from tests.support.load.crowd import cookies_of, signed
from tests.support.load.traffic import SAVE_GAP, Key, Request, keystrokes, requests_for
from tests.support.load.wire import Response, Wire

RETRY = 2.0  # seconds, as in sheets/pace.js
GIVE_UP_AFTER = 120  # seconds after the close
# Django reads every header, so they are part of the load.
BROWSER = (
    "User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0 Safari/537.36\r\n"
    "Accept: */*\r\nAccept-Encoding: gzip, deflate, br, zstd\r\nAccept-Language: en-GB,en;q=0.9\r\n"
    "Sec-Fetch-Site: same-origin\r\nSec-Fetch-Mode: cors\r\nSec-Fetch-Dest: empty\r\n"
)
_NEXT = re.compile(rb'href="([^"]+)"[^>]*>Next problem')


@dataclass(frozen=True)
class Candidate:
    session: str
    # By variant, in the quiz's order: each cell, and what they mean to type in it.
    sheets: dict[int, list[tuple[str, str]]]


@dataclass
class Hall:
    wire: Wire
    quiz_url: str
    closes_at: float  # seconds since 1970
    size: int
    # Seconds that each request took, by its kind and whether it was answered after the close.
    waits: dict[tuple[str, bool], list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: list[str] = field(default_factory=list)
    # By variant and cell, what was on the student's screen at the end.
    typed: dict[int, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))

    async def sit(self, candidate: Candidate) -> None:
        rng, headers = Random(candidate.session), BROWSER + cookies_of(candidate.session)
        await self.ask("overview", self.quiz_url, headers)
        onward = (await self.ask("start", f"{self.quiz_url}start/", headers, signed(""))).location
        for place, (variant, cells) in enumerate(candidate.sheets.items(), 1):
            url = f"/problems/{variant}/"
            if onward != url:  # time ran out on the way
                return
            page = await self.ask("problem", url, headers)
            # On the last problem they go over their answers until the time is up.
            rounds = 1 if place < len(candidate.sheets) else 10
            keys = list(keystrokes(cells * rounds, rng))
            if not await self.work(variant, headers, keys, rng):
                return
            link = _NEXT.search(page.body)
            assert link, page
            onward = link[1].decode()

    async def work(self, variant: int, headers: str, keys: Sequence[Key], rng: Random) -> bool:
        """Type on a problem's page. Whether there is then time for another."""
        page = Page(self, variant, headers + "X-Requested-With: fetch\r\n", keys)
        time_left = self.closes_at - page.loaded_at
        self.typed[variant] = {key.cell: key.text for key in keys if key.at < time_left}
        requests = requests_for(keys, time_left, self.size, rng)
        async with asyncio.TaskGroup() as under_way:
            for request in requests:
                await asyncio.sleep(page.loaded_at + request.at - time.time())
                # A timed save waits for the one before it, until the last moments.
                may_wait = request.action == "draft" and request.at < time_left - SAVE_GAP
                if not (may_wait and page.saving):
                    under_way.create_task(page.send(request))
        return keys[-1].at < time_left and time.time() < self.closes_at

    async def ask(self, kind: str, url: str, headers: str, form: str | None = None) -> Response:
        """Asks again after a failure, as the page or its student would."""
        while True:
            started = time.time()
            answer = await self.wire.ask(url, headers, form)
            now = time.time()
            self.waits[kind, now > self.closes_at].append(now - started)
            if answer.status not in (200, 302):
                self.errors.append(f"{kind} got {answer.status}: {answer.body[-200:]!r}")
            if 0 < answer.status < 500 or now > self.closes_at + GIVE_UP_AFTER:
                return answer
            await asyncio.sleep(RETRY)


@dataclass
class Page:
    hall: Hall
    variant: int
    headers: str
    keys: Sequence[Key]
    loaded_at: float = field(default_factory=time.time)
    stored: int = 0  # keys that the server has acknowledged
    saving: bool = False

    async def send(self, request: Request) -> None:
        url = f"/problems/{self.variant}/{request.action}/"
        form = signed(urlencode(self.fields(request)))
        if request.action == "reading":
            await self.hall.ask(request.action, url, self.headers, form)
            return
        self.saving = True
        if (await self.hall.ask(request.action, url, self.headers, form)).status == 200:
            self.stored = max(self.stored, request.keys)
        self.saving = False

    def fields(self, request: Request) -> list[tuple[str, str]]:
        if request.action != "reading":
            unsent = self.keys[self.stored : request.keys]
            edits = {k.cell: (k.text, round(1000 * (self.loaded_at + k.at))) for k in unsent}
            return [("edits", json.dumps(edits, separators=(",", ":")))]
        blank, _, at = self.keys[request.keys - 1].cell.rpartition(":")
        texts = {key.cell: "" for key in self.keys if key.cell.startswith(f"{blank}:")}
        texts |= {key.cell: key.text for key in self.keys[: request.keys] if key.cell in texts}
        return [("blank", blank), ("at", at), *((f"answer-{blank}", t) for t in texts.values())]
