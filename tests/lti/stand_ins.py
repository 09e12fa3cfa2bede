"""Stand-ins that behave as Canvas's and Moodle's source and documentation say that they do."""

import time
from datetime import datetime
from urllib.parse import parse_qsl, urlsplit

import jwt
from django.test import Client
from jwt.algorithms import RSAAlgorithm

from chainmark.lti.models import Platform
from tests.lti.loopback import Reply, Server, rsa_key

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
LEARNER, INSTRUCTOR = f"{MEMBERSHIP}#Learner", f"{MEMBERSHIP}#Instructor"
SUBMISSION = "https://canvas.instructure.com/lti/submission"
SITE = "http://localhost"


def browser(destination="document"):
    headers = {"Host": "localhost", "Origin": SITE, "Sec-Fetch-Dest": destination}
    return Client(headers=headers)


class StandIn:
    """`trouble` holds replies, or functions of a call, that answer the next calls to services."""

    query = ""

    def __init__(self, client_id="10001"):
        self.site = Server(self._serve)
        self.central = Server(self._authorize) if self.kind == "canvas" else self.site
        self.client_id, self.key_name, self.published = client_id, "january", ["january"]
        self.members, self.columns, self.trouble, self.tokens = [], [], [], {}
        self.results, self.accepted = {}, []
        self.platform = Platform.objects.create(
            name=self.kind.title(),
            kind=self.kind,
            issuer=f"{self.kind}-issuer",
            client_id=client_id,
            deployments=["1", "2"],
            sites=[self.site.url],
            **{f"{name}_url": f"{self.central.url}/{name}" for name in ("auth", "token", "keys")},
        )

    def close(self):
        self.site.close()
        self.central.close()

    def calls(self, ending):
        calls = self.site.calls + (self.central.calls if self.central is not self.site else [])
        return [call for call in calls if call.path.endswith(ending)]

    def column(self, assignment):
        return f"{self.site.url}/columns/{assignment.pk}{self.query}"

    def claims(self, sub="ada", roles=(LEARNER,), assignment=None, context="course-1"):
        gradebook = {
            "scope": [SCOPE + name for name in ("lineitem", "score", "result.readonly")],
            "lineitems": f"{self.site.url}/columns{self.query}",
        }
        if assignment:
            gradebook["lineitem"] = self.column(assignment)
        return {
            "iss": self.platform.issuer,
            "aud": self.client_id,
            "iat": int(time.time()),
            "exp": int(time.time()) + 300,
            "sub": sub,
            "name": sub.title(),
            f"{CLAIM}version": "1.3.0",
            f"{CLAIM}message_type": "LtiResourceLinkRequest",
            f"{CLAIM}deployment_id": "1",
            f"{CLAIM}target_link_uri": f"{SITE}/lti/launch/",
            f"{CLAIM}resource_link": {"id": "link"},
            f"{CLAIM}roles": list(roles),
            f"{CLAIM}context": {"id": context, "title": "Machine Learning"},
            f"{CLAIM}custom": {"chainmark_assignment": str(assignment.pk)} if assignment else {},
            "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": gradebook,
            "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice": {
                "context_memberships_url": f"{self.site.url}/members"
            },
        }

    def begin(self, client):
        """Starts a launch, and returns the query with which the browser is sent to the LMS."""
        login = {"iss": self.platform.issuer, "client_id": self.client_id, "login_hint": "hint"}
        onward = client.get(client.post("/lti/login/", login)["Location"])["Location"]
        assert onward.startswith(self.platform.auth_url)
        return dict(parse_qsl(urlsplit(onward).query))

    def answer(self, client, *who, change=None, key=None, **where):
        """The form that the LMS would post. A claim that `change` sets to None is left out."""
        asked = self.begin(client)
        claims = self.claims(*who, **where) | {"nonce": asked["nonce"]} | (change or {})
        claims = {name: value for name, value in claims.items() if value is not None}
        token = jwt.encode(claims, rsa_key(key or self.key_name), "RS256", {"kid": self.key_name})
        return {"state": asked["state"], "id_token": token}

    def launch(self, *who, client=None, **options):
        client = client or browser()
        return client.post("/lti/launch/", self.answer(client, *who, **options), follow=True)

    def _authorize(self, call):
        if call.path == "/keys":
            jwk = RSAAlgorithm.to_jwk
            keys = [jwk(rsa_key(k).public_key(), as_dict=True) | {"kid": k} for k in self.published]
            return Reply({"keys": keys})
        asserted = jwt.decode(call.form["client_assertion"], options={"verify_signature": False})
        assert (asserted["sub"], asserted["aud"]) == (self.client_id, self.platform.token_url)
        token = f"{self.client_id}-{len(self.calls('/token'))}"
        self.tokens[token] = call.form["scope"]
        return Reply({"access_token": token, "expires_in": 3600})

    def _serve(self, call):
        if call.path in ("/keys", "/token"):
            return self._authorize(call)
        if call.headers["Authorization"].removeprefix("Bearer ") not in self.tokens:
            return Reply({"errors": [{"message": "Invalid access token."}]}, 401)
        trouble = self.trouble.pop(0) if self.trouble else self.serve
        return trouble(call) if callable(trouble) else trouble

    def serve(self, call):
        match call.method, *call.path.strip("/").split("/"):
            case "GET", "members":
                start = int(call.query.get("from", 0))
                link = f'<{self.site.url}/members>; rel="first"'
                if start + 50 < len(self.members):
                    link += f', <{self.site.url}/members?from={start + 50}>; rel="next"'
                return Reply({"members": self.members[start : start + 50]}, headers={"Link": link})
            case "GET", "columns":
                return Reply(self.columns)
            case "POST", "columns":
                self.columns.append(call.json | {"id": f"{self.site.url}/columns/new{self.query}"})
                return Reply(self.columns[-1], 201)
            case "POST", "columns", column, "scores":
                return self._score(column, call)
            case "GET", "columns", column, "results":
                held = self.results.get((column, call.query["user_id"]))
                return Reply([held] if held else [])
        return Reply(status=404)

    def _score(self, column, call):
        score = call.json
        place, stamp = (column, score["userId"]), datetime.fromisoformat(score["timestamp"])
        last = self.results.get(place, {}).get("timestamp")
        if refusal := self.refuse(call, stamp, last and datetime.fromisoformat(last)):
            return refusal
        is_graded = score["gradingProgress"] == "FullyGraded" and "scoreGiven" in score
        self.results[place] = {
            "userId": score["userId"],
            "resultScore": 100 * score["scoreGiven"] / score["scoreMaximum"] if is_graded else None,
            "resultMaximum": 100,
            "timestamp": score["timestamp"],
        }
        self.accepted.append(score)
        return Reply()

    def percent(self, assignment, sub="ada"):
        held = self.results.get((str(assignment.pk), sub), {}).get("resultScore")
        return held and round(held, 2)


class Canvas(StandIn):
    """Keys and tokens come from a host that all schools share, and services from the school's."""

    kind = "canvas"

    def refuse(self, call, stamp, last):
        if last and stamp < last:
            message = "Provided timestamp before last updated timestamp"
            return Reply({"errors": {"type": "bad_request", "message": message}}, 400)
        return None

    @property
    def submissions(self):
        return [s for s in self.accepted if s.get(SUBMISSION, {}).get("new_submission", True)]


class Moodle(StandIn):
    kind = "moodle"
    query = "?type_id=7"

    def refuse(self, call, stamp, last):
        if call.query != {"type_id": "7"}:
            return Reply(status=403)
        if last and int(stamp.timestamp()) <= int(last.timestamp()):
            return Reply(status=409, reason="Refusing score with an earlier timestamp")
        return None


def member(sub, role=LEARNER, **details):
    return {"user_id": sub, "name": sub.title(), "roles": [role], "status": "Active", **details}
