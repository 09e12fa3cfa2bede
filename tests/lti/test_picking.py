import jwt

from chainmark.lti.claims import PICKING_CLAIM
from tests.assignments.classroom import Classroom
from tests.lti.loopback import Form
from tests.lti.stand_ins import CLAIM, INSTRUCTOR, browser

LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"


def ask(lms, sub="ida", roles=(INSTRUCTOR,), **settings):
    usual = {
        "deep_link_return_url": f"{lms.site.url}/chosen",
        "accept_types": ["ltiResourceLink"],
        "accept_presentation_document_targets": ["iframe", "window"],
    }
    change = {f"{CLAIM}message_type": "LtiDeepLinkingRequest", PICKING_CLAIM: usual | settings}
    return lms.launch(sub, roles, change=change, client=browser("iframe"))


def answer(lms, picker, action, *chosen):
    """What the LMS is told, checked against the keys that the site publishes."""
    fields = Form(picker.text).fields | {"action": action, "assignment": chosen}
    form = Form(browser().post("/lti/pick/", fields).text)
    assert form.action == f"{lms.site.url}/chosen"
    token, published = form.fields["JWT"], browser().get("/lti/keys/").json()
    key = jwt.PyJWKSet.from_dict(published)[jwt.get_unverified_header(token)["kid"]]
    return jwt.decode(token, key, ["RS256"], audience=lms.platform.issuer, issuer=lms.client_id)


def test_the_choice_is_signed_and_holds_only_this_courses_assignments(canvas, room):
    homework, foreign = room.homework(), Classroom().homework(title="Secret")
    picker = ask(canvas, accept_multiple=True, data="opaque")
    assert "Secret" not in picker.text
    claims = answer(canvas, picker, "add", homework.pk, foreign.pk, "home")
    graded, home = claims[f"{LINKING}content_items"]
    assert (claims[f"{LINKING}data"], claims[f"{CLAIM}deployment_id"]) == ("opaque", "1")
    assert graded["custom"] == {"chainmark_assignment": str(homework.pk)}
    assert (graded["lineItem"]["label"], graded["lineItem"]["scoreMaximum"]) == ("Week 1", 6)
    assert not {"lineItem", "custom"} & set(home)


def test_the_lms_may_take_one_item_and_no_column(canvas, room):
    both = room.homework().pk, room.homework().pk
    claims = answer(canvas, ask(canvas, accept_lineitem=False), "add", *both)
    [item] = claims[f"{LINKING}content_items"]
    assert "lineItem" not in item and f"{LINKING}data" not in claims


def test_cancelling_answers_with_nothing(canvas):
    assert answer(canvas, ask(canvas), "cancel")[f"{LINKING}content_items"] == []


def test_a_student_cannot_pick(canvas):
    assert ask(canvas, "cy", ["Learner"]).status_code == 403
    ticket = canvas.launch(client=browser("iframe")).context["visit"].ticket
    assert browser().post("/lti/pick/", {"ticket": ticket}).status_code == 400


def test_the_answer_goes_only_to_the_platform(canvas, start):
    response = ask(canvas, deep_link_return_url=f"{start().url}/chosen")
    assert (response.status_code, "not registered" in response.text) == (400, True)
