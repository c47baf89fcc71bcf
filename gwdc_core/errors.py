"""Errors whose messages are written for users."""


class UserError(ValueError):
    """A problem that the user can fix. Front ends show the message alone, with no traceback."""
