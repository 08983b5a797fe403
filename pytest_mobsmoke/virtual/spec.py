"""What a lab holds, read from text such as `android=2,ios=1,profile=phone`."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pytest_mobsmoke.virtual.errors import LabError

MAX_DEVICES = 128
PROFILES = ("instant", "phone")
EXAMPLE = "android=2,ios=1,profile=phone"


@dataclass
class Spec:
    android: int = 0
    phones: int = 0
    ios: int = 0
    iphones: int = 0
    profile: str = "instant"
    slow: float = 1.0
    jitter: float = 0.0
    seed: int = 0
    api: int = 35
    extend: list[str] = field(default_factory=list)
    # Keys with a dot, such as `beam.version`, belong to the extension modules.
    options: dict[str, str] = field(default_factory=dict)


_NUMBERS: dict[str, tuple[Callable[[str], float], float, float]] = {
    "android": (int, 0, MAX_DEVICES),
    "phones": (int, 0, MAX_DEVICES),
    "ios": (int, 0, MAX_DEVICES),
    "iphones": (int, 0, MAX_DEVICES),
    "slow": (float, 0.01, 100),
    "jitter": (float, 0, 1),
    "seed": (int, 0, 2**32),
    "api": (int, 26, 36),
}


def parse_spec(text: str) -> Spec:
    spec = Spec()
    given = set()
    for part in text.split(","):
        key, equals, value = (piece.strip() for piece in part.partition("="))
        if not (key and equals and value):
            raise _refusal(text, f"expected KEY=VALUE, got {part!r}")
        if key in given and key != "extend":
            raise _refusal(text, f"{key} is given twice")
        given.add(key)
        try:
            _apply(spec, key, value)
        except ValueError as error:
            raise _refusal(text, str(error)) from None
    if "slow" in given and "profile" not in given:
        spec.profile = "phone"
    if not given & {"android", "phones", "ios", "iphones"}:
        spec.android = 1
    return spec


def _apply(spec: Spec, key: str, value: str) -> None:
    if key in _NUMBERS:
        setattr(spec, key, _number(key, value))
    elif key == "profile":
        if value not in PROFILES:
            raise ValueError(f"profile must be {' or '.join(PROFILES)}, not {value!r}")
        spec.profile = value
    elif key == "extend":
        spec.extend.append(value)
    elif "." in key:
        spec.options[key] = value
    else:
        keys = ", ".join([*_NUMBERS, "profile", "extend"])
        raise ValueError(f"unknown key {key!r}; the keys are {keys}")


def _number(key: str, value: str) -> float:
    convert, lowest, highest = _NUMBERS[key]
    kind = "a whole number" if convert is int else "a number"
    refusal = ValueError(f"{key} must be {kind} from {lowest} to {highest}, not {value!r}")
    try:
        number = convert(value)
    except ValueError:
        raise refusal from None
    if not lowest <= number <= highest:
        raise refusal
    return number


def _refusal(text: str, reason: str) -> LabError:
    return LabError(f"bad virtual lab spec {text!r}: {reason} (example: {EXAMPLE})")
