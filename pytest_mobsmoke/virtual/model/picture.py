"""Screenshots, drawn from the widgets that are on the display."""

from __future__ import annotations

import io
from functools import cache
from typing import TYPE_CHECKING

from pytest_mobsmoke.virtual.model.phone import Phone
from pytest_mobsmoke.virtual.model.widgets import Rect, Widget

if TYPE_CHECKING:
    from PIL import ImageDraw, ImageFont

_WINDOW_FILLS = {"keyboard": "#cfd4dc", "status": "#c9d6ea", "dialog": "#e6e0f0", "lock": "#9db2d6"}
_WIDGET_FILLS = {"button": "#2457c5", "field": "#ffffff", "key": "#ffffff", "image": "#b8c7e0"}
_TEXT_POINTS = 16


def screenshot(phone: Phone, scale: int, image_format: str = "PNG", quality: int = 80) -> bytes:
    """The display as a PNG or JPEG of `scale` pixels per point."""
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (phone.width * scale, phone.height * scale))
    pen = ImageDraw.Draw(image)
    paper = "#5c6068" if phone.switches.get("dark") else "#f6f7f9"
    for window in phone.windows():
        pen.rectangle(_box(window.root.rect, scale), _WINDOW_FILLS.get(window.kind, paper))
        for widget, shown in window.root.visible():
            _draw(pen, widget, shown, scale, round(_TEXT_POINTS * scale * phone.font_scale))
    encoded = io.BytesIO()
    image.save(encoded, image_format, quality=quality, compress_level=1)
    return encoded.getvalue()


def _draw(pen: ImageDraw.ImageDraw, widget: Widget, shown: Rect, scale: int, size: int) -> None:
    box = _box(shown, scale)
    if widget.kind in _WIDGET_FILLS:
        fill = _WIDGET_FILLS[widget.kind] if widget.enabled else "#a9aeb8"
        pen.rounded_rectangle(box, 6 * scale, fill, "#8a909b", scale)
    elif widget.kind == "switch":
        knob = Rect(shown.right - 44, shown.center[1] - 10, 36, 20)
        pen.rounded_rectangle(
            _box(knob, scale), 10 * scale, "#2457c5" if widget.checked else "#aaa"
        )
    elif widget.kind == "row":
        pen.line((box[0], box[3], box[2], box[3]), "#d5d8de", scale)
    hint = widget.field.hint if widget.field else ""
    words = widget.text or hint or (widget.description if widget.kind == "key" else "")
    x, y = widget.rect.center
    if not words or not shown.y <= y < shown.bottom:
        return
    centred = widget.kind in ("button", "key")
    ink = "#ffffff" if widget.kind == "button" else "#15181d" if words != hint else "#8a909b"
    place = ((x if centred else widget.rect.x + 8) * scale, y * scale)
    pen.text(place, " ".join(words.split())[:80], ink, _font(size), "mm" if centred else "lm")


def _box(rect: Rect, scale: int) -> tuple[int, int, int, int]:
    left, top, right, bottom = (round(v * scale) for v in (*rect[:2], rect.right, rect.bottom))
    return left, top, right, bottom


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    from PIL import ImageFont

    return ImageFont.load_default(size)
