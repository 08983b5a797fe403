"""What an element's type says about it."""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

_KINDS = {
    "button": "button imagebutton",
    "text": "statictext checkedtextview",
    "text-field": "textfield edittext textbox",
    "text-view": "textview textarea",
    "search": "searchfield",
    "image": "image imageview",
    "group": "view viewgroup framelayout linearlayout relativelayout constraintlayout",
    "list": "listview recyclerview",
    "collection": "collectionview",
    "scroll-area": "scrollview nestedscrollview scrollarea",
    "navigation-bar": "navigationbar",
    "tab-bar": "tabbar",
    "menu-item": "menuitem",
    "segmented-control": "segmentedcontrol",
    "activity-indicator": "activityindicator",
    "progress-indicator": "progressindicator",
}
_KIND_OF = {leaf: kind for kind, leaves in _KINDS.items() for leaf in leaves.split()}
_CONTROL = re.compile(
    "^tab$|button|link|menuitem|tabitem|textfield|searchfield|checkbox|radio|switch|cell"
)
_SCROLLER = re.compile("scroll(?:view|area)|recyclerview|listview|gridview|collectionview|^table$")
_EDITABLE = {
    "android": re.compile("edittext|autocompletetextview"),
    "ios": re.compile("textfield|searchfield|textview|textarea"),
}


class Traits(NamedTuple):
    leaf: str  # "edittext" for android.widget.EditText. Recordings use it.
    kind: str  # "text-field" on both platforms.
    control: bool
    editable: bool
    scroller: bool
    structural: bool


@functools.lru_cache(maxsize=1024)
def traits_of(element_type: str, platform: str) -> Traits:
    leaf = re.split("[./]", element_type.removeprefix("XCUIElementType"))[-1].lower()
    return Traits(
        leaf,
        "text" if (leaf, platform) == ("textview", "android") else _KIND_OF.get(leaf, leaf),
        control=bool(_CONTROL.search(leaf)),
        editable=bool(_EDITABLE[platform].search(leaf)),
        scroller=bool(_SCROLLER.search(leaf)),
        structural=leaf in ("view", "viewgroup", "other", "window") or "layout" in leaf,
    )
