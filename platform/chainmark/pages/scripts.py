from django.http import HttpRequest

SCRIPT_HEADER = "X-Requested-With"


def from_script(request: HttpRequest) -> bool:
    """Whether a page's script asks, and so wants a part or a plain message, not a whole page."""
    return request.headers.get(SCRIPT_HEADER) == "fetch"
