class InputError(ValueError):
    """Something a person supplied is wrong. The message is written for them, and suits a page as it is.

    Attributes:
        flag: The command-line flag that follows the message's last piece of advice, if there is one.
    """

    def __init__(self, message: str = "", flag: str = "") -> None:
        super().__init__(message)
        self.flag = flag

    @property
    def for_command(self) -> str:
        return f"{str(self).removesuffix('.')} ({self.flag})." if self.flag else str(self)


class TooOften(InputError):
    """A rate limit was reached."""
