from datetime import timedelta

import pytest

from chainmark.lti import keys
from chainmark.lti.models import Platform, ToolKey
from chainmark.lti.presets import site_address
from tests.lti.stand_ins import browser


@pytest.fixture
def administrator(make_user, clock):
    client = browser()
    client.force_login(make_user(is_admin=True))
    return client


def published():
    found = browser().get("/lti/keys/").json()["keys"]
    assert all(set(key) == {"kty", "kid", "n", "e", "alg", "use"} for key in found)
    return [key["kid"] for key in found]


def signer():
    return keys.signing_registration(Platform()).get_kid()


@pytest.mark.parametrize("kind", Platform.Kind.values)
def test_each_lms_is_shown_what_to_paste(administrator, kind):
    page = administrator.get(f"/lms/new/{kind}/").text
    assert "http://localhost/lti/launch/" in page
    assert f"http://localhost/lti/{'canvas.json' if kind == 'canvas' else 'keys/'}" in page


def test_canvas_can_configure_itself():
    configuration = browser().get("/lti/canvas.json").json()
    assert configuration["oidc_initiation_url"] == "http://localhost/lti/login/"
    placements = configuration["extensions"][0]["settings"]["placements"]
    assert {p["placement"]: p["message_type"] for p in placements}["assignment_selection"] == (
        "LtiDeepLinkingRequest"
    )


def test_endpoints_are_filled_in_from_the_address(administrator, start):
    site = f"{start().url}/moodle"
    fields = {"name": "Moodle", "sites": f" {site}/ ", "client_id": "a", "deployments": "1, 2\n2"}
    administrator.post("/lms/new/moodle/", fields)
    platform = Platform.objects.get()
    assert (platform.issuer, platform.token_url) == (site, f"{site}/mod/lti/token.php")
    assert platform.deployments == ["1", "2"]
    for change, words in [
        ({}, "Add the deployment there"),
        ({"sites": site.replace("http", "ftp")}, "starts with https://"),
        ({"client_id": "b", "keys_url": "certs.php"}, "starts with https://"),
    ]:
        assert words in administrator.post("/lms/new/moodle/", fields | change).text
    administrator.post(platform.get_absolute_url(), {"delete": ""})
    assert not Platform.objects.exists()


@pytest.mark.parametrize(
    ("typed", "site"),
    [
        ("my.example.edu", "https://my.example.edu"),
        ("https://my.example.edu/my/", "https://my.example.edu"),
        ("https://example.edu/moodle/admin/search.php?q=lti", "https://example.edu/moodle"),
        ("https://example.edu/mymoodle/?redirect=0", "https://example.edu/mymoodle"),
        ("https://example.edu/d2l/home/6606#top", "https://example.edu"),
    ],
)
def test_an_address_is_read_as_it_is_copied_from_the_browser(typed, site):
    assert site_address(typed) == site


def test_the_usual_endpoints_follow_a_corrected_address(administrator, start):
    site = start().url
    fields = {"name": "Moodle", "sites": f"{site}/typo", "client_id": "a", "keys_url": f"{site}/k"}
    administrator.post("/lms/new/moodle/", fields)
    page = Platform.objects.get().get_absolute_url()
    shown = {field.name: field.value() or "" for field in administrator.get(page).context["form"]}
    administrator.post(page, shown | {"sites": site})
    platform = Platform.objects.get()
    assert (platform.issuer, platform.keys_url) == (site, f"{site}/k")


def test_a_registration_in_use_cannot_be_deleted(administrator, canvas):
    response = administrator.post(canvas.platform.get_absolute_url(), {"delete": ""}, follow=True)
    assert "can only be switched off" in response.text


def test_a_rotated_key_stays_published_for_a_week(administrator, clock):
    [old] = published()
    administrator.post("/lms/keys/")
    assert published() == [signer(), old]
    clock.shift(timedelta(days=8))
    assert published() == [signer()]


def test_a_copy_of_the_database_cannot_sign(tool_key, settings):
    old = signer()
    assert "ENCRYPTED" in ToolKey.objects.get().locked_pem
    settings.SECRET_KEY = "another"
    assert old != signer() == published()[0]
