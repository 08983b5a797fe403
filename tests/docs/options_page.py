"""The text of docs/options.md. `python -m tests.docs.options_page` writes it."""

from pytest_mobsmoke.core.settings import OPTIONS, option_name
from tests.support.needs import ROOT

PAGE = ROOT / "docs/options.md"
INTRODUCTION = """\
# Options

The command line wins over an environment variable, which wins over the ini file. `--mob-env` and
`--mob-app` do so for each variable and platform. Paths in the ini file are relative to it. A
repeatable option takes one entry per line there. `mobsmoke` commands read the same ini file.

`--mob-app`, `--mob-env`, `mob_launch_args` and `mob_permissions` take an `android:` or `ios:`
prefix, which limits an entry to that platform. Where `a|b` is shown, the first is the default,
except that `--mob-platform` has none.

| Option | Ini key | Value | Meaning |
|---|---|---|---|
"""


def text():
    rows = []
    for name, option in OPTIONS.items():
        variables = " or ".join(f"`{each}`" for each in option.variables)
        cells = (
            f"`{option_name(name)}`" if option.on_command_line else "",
            f"`mob_{name}`" if option.in_ini else "",
            f"`{option.metavar}`".replace("|", "\\|") if option.metavar else "",
            option.help + (f" Also {variables}." if variables else ""),
        )
        rows.append(f"| {' | '.join(cells)} |\n")
    return INTRODUCTION + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
