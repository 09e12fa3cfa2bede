import threading

from django.core.signals import request_finished, request_started

from chainmark import priority


def test_background_work_waits_for_another_threads_request(transactional_db, monkeypatch):
    monkeypatch.setattr(priority, "LONGEST_WAIT", 60)
    background = threading.Thread(target=priority.give_way)
    request_started.send(None)
    priority.give_way()  # a task that runs inside the request must not wait for itself
    background.start()
    background.join(0.05)
    waited = background.is_alive()
    request_finished.send(None)
    background.join(30)
    assert (waited, background.is_alive()) == (True, False)
