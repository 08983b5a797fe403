from tests.holder.sessions import sessions

__all__ = ["sessions"]
