"""An LMS whose side of the protocol is lti1p3platform's: an implementation that is not ours."""

from functools import cache
from html import escape

from cryptography.hazmat.primitives import serialization as pem
from lti1p3platform.framework.django.response import wrap_json_resp
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService

from tests.lti.loopback import Reply, Server, page, posting_page, rsa_key

ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
CLIENT_ID, DEPLOYMENT, PAGE_SIZE = "chainmark-client", "deployment-1", 2


class _Registration(Registration):
    @classmethod
    @cache
    def get_jwk(cls, public_key):
        """Remembered, since the library reads its private key afresh for every token."""
        return Registration.get_jwk(public_key)


class _Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, lms):
        key, encoding = rsa_key("reference"), pem.Encoding.PEM
        private = key.private_bytes(encoding, pem.PrivateFormat.PKCS8, pem.NoEncryption())
        public = key.public_key().public_bytes(encoding, pem.PublicFormat.SubjectPublicKeyInfo)
        self._registration = (
            _Registration()
            .set_iss(lms.url)
            .set_client_id(CLIENT_ID)
            .set_deployment_id(DEPLOYMENT)
            .set_oidc_login_url(f"{lms.tool}/lti/login/")
            .set_launch_url(f"{lms.tool}/lti/launch/")
            .set_deeplink_launch_url(f"{lms.tool}/lti/launch/")
            .set_tool_key_set_url(f"{lms.tool}/lti/keys/")
            .set_platform_private_key(private.decode())
            .set_platform_public_key(public.decode())
        )

    def get_registration_by_params(self, **_):
        return self._registration


class _Request(Request):
    def build_metadata(self, call):
        query = {name: int(v) if v.isdecimal() else v for name, v in call.query.items()}
        is_json = "json" in call.headers.get("Content-Type", "")
        given = {"get_data": query, "form_data": {}, "json": call.json if is_json else None}
        return {"method": call.method, "headers": call.headers, **given}


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return Reply(status=302, headers={"Location": url})


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return posting_page(launch_data.pop("launch_url"), launch_data)


class _Roster(NamesRoleProvisioningService):
    def get_context_by_id(self):
        return Context("course-1", "ML", "Machine Learning")

    def get_member_data_page(self, page=1, limit=None):
        people = self.lms.people.items()
        members = [{"user_id": sub, "name": n, "roles": [ROLE + role]} for sub, (n, role) in people]
        end = page * limit
        return {"content": members[end - limit : end], "has_next": end < len(members)}


class _Gradebook(AssignmentsGradesService):
    find_lineitem = update_lineitem = delete_lineitem = get_results = None

    def find_lineitems(self):
        return {"content": self.lms.columns, "has_next": False}

    def create_lineitem(self, creation_data):
        return self.lms.add_column(creation_data)

    def update_score(self, line_item_id, score):
        self.lms.scores.append((int(line_item_id), score))
        return UpdateScoreStatus.SUCCESS


class Reference(Server):
    """`/open?as=SUB&link=N` launches the Nth link placed, and `link=pick` asks for a choice."""

    def __init__(self, tool):
        super().__init__(self._answer)
        self.tool = tool
        self.people = {"ida": ("Ida Noether", "Instructor"), "ada": ("Ada Byron", "Learner")}
        self.links, self.columns, self.scores = [], [], []

    @property
    def registration(self):
        return {
            "name": "Reference",
            "sites": self.url,
            "issuer": self.url,
            "client_id": CLIENT_ID,
            "deployments": DEPLOYMENT,
            **{f"{name}_url": f"{self.url}/{name}" for name in ("auth", "token", "keys")},
        }

    def add_column(self, item):
        self.columns.append({**item, "id": f"{self.url}/columns/{len(self.columns)}"})
        return self.columns[-1]

    def _answer(self, call):
        platform, request = _Configuration(lms=self), _Request(call)
        roster = _Roster(request, platform, f"{self.url}/members")
        gradebook = _Gradebook(request, platform, f"{self.url}/columns")
        roster.lms = gradebook.lms = self
        match call.method, *call.path.strip("/").split("/"):
            case "GET", "course":
                source = f"/open?as={call.query['as']}&link={call.query['link']}"
                return page(f'<iframe src="{escape(source)}" width="720" height="600"></iframe>')
            case "GET", "open":
                login = _Login(request, platform)
                login.set_lti_message_hint(call.query["link"])
                return login.initiate_login(call.query["as"])
            case "GET", "auth":
                return self._launch(_Launch(request, platform), call.query)
            case "GET", "keys":
                return Reply(platform.get_jwks())
            case "POST", "token":
                return Reply(platform.get_access_token(call.form))
            case "POST", "chosen":
                for item in platform.validate_deeplinking_resp(call.form):
                    column = self.add_column(item["lineItem"]) if "lineItem" in item else {}
                    self.links.append(item | {"column": column.get("id")})
                return page(f"<h1>Placed {len(self.links)}</h1>")
            case "GET", "members":
                return _reply(roster.handle_resp(roster.handle_get_members))
            case "GET", "columns":
                return _reply(gradebook.handle_resp(gradebook.handle_get_lineitems))
            case "POST", "columns":
                return _reply(gradebook.handle_resp(gradebook.handle_create_lineitem))
            case "POST", "columns", number, "scores":
                handle = gradebook.handle_update_score
                return _reply(gradebook.handle_resp(handle, line_item_id=number))
        return Reply(status=404)

    def _launch(self, launch, query):
        sub, hint = query["login_hint"], query["lti_message_hint"]
        name, role = self.people[sub]
        link = self.links[int(hint)] if hint.isdecimal() else {}
        launch.set_user_data(sub, [ROLE + role], name)
        launch.set_launch_context_claim("course-1", context_title="Machine Learning")
        launch.set_resource_link_claim(hint)
        launch.set_custom_parameters_claim(link.get("custom", {}))
        launch.set_ags(f"{self.url}/columns", link.get("column"))
        launch.set_nrps(f"{self.url}/members?limit={PAGE_SIZE}")
        if hint == "pick":
            launch.set_dl(f"{self.url}/chosen")
        return launch.lti_launch()


def _reply(result):
    response = wrap_json_resp(result)
    return Reply(lambda: [response.content], response.status_code, dict(response.headers))
