"""Lets background work stand aside for the requests of its own process.

Without Redis it runs in a thread of the web process. A request that shares the interpreter with
a busy thread waits its turn after every query, which more than doubles the time to a mark.
"""

import threading

from django.core.signals import request_finished, request_started
from django.dispatch import receiver

# So that background work still creeps on under a load that never pauses.
LONGEST_WAIT = 0.1

_serving: set[int] = set()
_changed = threading.Condition()


def give_way() -> None:
    """Wait until no other thread is serving a request. Never call it inside a transaction."""
    own = {threading.get_ident()}
    with _changed:
        _changed.wait_for(lambda: _serving <= own, LONGEST_WAIT)


@receiver(request_started)
def _began(**_: object) -> None:
    _serving.add(threading.get_ident())


@receiver(request_finished)
def _ended(**_: object) -> None:
    with _changed:
        _serving.discard(threading.get_ident())
        _changed.notify_all()
