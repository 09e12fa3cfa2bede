"""The endpoints that each LMS is known to use. `{site}` is the address that people open it at."""

from .models import Platform

PRESETS: dict[str, dict[str, str]] = {
    Platform.Kind.CANVAS: {
        "issuer": "https://canvas.instructure.com",
        "auth_url": "https://sso.canvaslms.com/api/lti/authorize_redirect",
        "token_url": "https://sso.canvaslms.com/login/oauth2/token",
        "keys_url": "https://sso.canvaslms.com/api/lti/security/jwks",
    },
    Platform.Kind.MOODLE: {
        "issuer": "{site}",
        "auth_url": "{site}/mod/lti/auth.php",
        "token_url": "{site}/mod/lti/token.php",
        "keys_url": "{site}/mod/lti/certs.php",
    },
    Platform.Kind.BLACKBOARD: {
        "issuer": "https://blackboard.com",
        "auth_url": "https://developer.blackboard.com/api/v1/gateway/oidcauth",
        "token_url": "https://developer.blackboard.com/api/v1/gateway/oauth2/jwttoken",
        "keys_url": (
            "https://developer.blackboard.com/api/v1/management/applications/{client_id}/jwks.json"
        ),
    },
    Platform.Kind.BRIGHTSPACE: {
        "issuer": "{site}",
        "auth_url": "{site}/d2l/lti/authenticate",
        "token_url": "https://auth.brightspace.com/core/connect/token",
        "keys_url": "{site}/d2l/.well-known/jwks",
        "audience": "https://api.brightspace.com/auth/token",
    },
    Platform.Kind.OTHER: {},
}
