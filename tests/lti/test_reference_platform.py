"""The whole life of a course, over HTTP in both directions, against lti1p3platform."""

from datetime import timedelta
from urllib.parse import urljoin

import requests
from django.utils import timezone

from chainmark.assignments.handing import hand_out
from chainmark.assignments.publishing import Pick, create_assignment, publish
from chainmark.courses.models import Course, Enrolment
from tests.assignments.classroom import NEURON, sheet_of
from tests.lti.loopback import Form


class Visitor:
    """A browser without scripts, which like a real one counts loopback as secure."""

    def __init__(self, lms, sub):
        self.lms, self.sub, self.http = lms, sub, requests.Session()
        self.http.trust_env = False
        self.http.headers.update({"Sec-Fetch-Dest": "document", "Origin": lms.tool})
        self.http.hooks["response"].append(self._trust_loopback)

    def _trust_loopback(self, response, **_):
        lines = response.raw._original_response.msg
        cookies = lines.get_all("Set-Cookie", [])
        del lines["Set-Cookie"]
        for cookie in cookies:
            lines["Set-Cookie"] = cookie.replace("; Secure", "")

    def open(self, link):
        self.page = self.http.get(f"{self.lms.url}/open", params={"as": self.sub, "link": link})
        return self.submit()

    def submit(self, **fields):
        form = Form(self.page.text)
        self.page = self.http.post(urljoin(self.page.url, form.action), form.fields | fields)
        assert self.page.status_code == 200, self.page.text
        return self.page

    def post(self, path, **fields):
        fields["csrfmiddlewaretoken"] = self.http.cookies["csrftoken"]
        return self.http.post(self.lms.tool + path, fields)


def homework(course, title):
    now = timezone.now()
    made = create_assignment(course, title, [Pick(NEURON, points=6)], now, now + timedelta(days=2))
    publish(made)
    return made


def test_launch_deep_linking_roster_and_scores(reference, sync, client):
    ida, ada = Visitor(reference, "ida"), Visitor(reference, "ada")
    ida.open("home")
    ida.submit(account="new")
    home = ida.submit(course="new", starts_on="2027-01-04", time_zone="UTC")
    course = Course.objects.get(title="Machine Learning")
    assert home.url == reference.tool + course.get_absolute_url()

    first, second = homework(course, "Week 1"), homework(course, "Week 2")
    assert "Week 2" in ida.open("pick").text
    ida.submit(action="add", assignment=first.pk)
    assert "Placed 1" in ida.submit().text
    assert (reference.links[0]["title"], reference.columns[0]["scoreMaximum"]) == ("Week 1", 6)

    assert ada.open(0).url == reference.tool + first.get_absolute_url()
    [handout] = hand_out(first, Enrolment.objects.get(name="Ada Byron", role="student"))
    ada.post(f"{handout.variant.get_absolute_url()}submit/", **sheet_of(handout.variant, 4))
    assert not reference.scores

    # lti1p3platform checks our requests for a token against the keys that the site publishes.
    client.post("/lms/keys/", {"withdraw": ""})
    reference.people |= {f"s{n}": (f"Student {n}", "Learner") for n in range(3)}
    ida.post(f"/courses/{course.pk}/lms/columns/", assignment=second.pk)
    sync()
    names = Enrolment.objects.students(course).values_list("name", flat=True)
    assert sorted(names) == ["Ada Byron", "Student 0", "Student 1", "Student 2"]
    assert len([call for call in reference.calls if call.path == "/members"]) == 3
    assert [column["label"] for column in reference.columns] == ["Week 1", "Week 2"]
    [(column, score)] = reference.scores
    assert (column, score["userId"], score["scoreGiven"], score["scoreMaximum"]) == (0, "ada", 4, 6)
