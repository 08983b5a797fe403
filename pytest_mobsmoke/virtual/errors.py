"""The lab's one error."""


class LabError(Exception):
    """The lab could not be started, or refused a control action."""
