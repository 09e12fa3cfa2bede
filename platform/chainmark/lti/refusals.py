"""Why a launch goes no further, in words for the person who made it."""

AGAIN = "Go back to your course in the LMS and open the link again."
TELL = "Tell your instructor or the site's administrator."


class Refusal(Exception):
    """The page shows the title, then the advice."""

    def __init__(self, title: str, advice: str = AGAIN, status: int = 400) -> None:
        super().__init__(title)
        self.title, self.advice, self.status = title, advice, status
