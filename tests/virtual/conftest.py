from tests.support.labs import lab, start_lab  # noqa: F401
from tests.virtual.android_user import adb, user  # noqa: F401
from tests.virtual.ios_user import iphone  # noqa: F401
