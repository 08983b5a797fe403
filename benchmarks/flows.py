"""The flows that are timed. Each one passes under agent-device too."""

from itertools import cycle, islice

SHOP = "com.example.shop"
OPEN = f"open {SHOP} --relaunch\n"
SIGN_IN = OPEN + "wait text Welcome\nfill id=email ada@example.com\nclick 'label=\"Sign in\"'\n"

TWELVE_STEPS = (
    SIGN_IN
    + """wait text Orders
scroll down
click 'label="Order 12"'
is visible 'label="Details of order 12"'
back
is visible label=Refresh
click label=Refresh
close
"""
)

# Kept apart from tuning: other verbs, screens and lengths than the flow above.
VARIED = [
    OPEN + "wait text Welcome\nis editable id=email\nis exists id=password\n",
    OPEN + 'wait id=email\nfill id=email "grace@example.com"\nfill id=password s3cret-word\n'
    "click 'label=\"Sign in\"'\nwait text Orders\nwait absent id=password\n",
    SIGN_IN + "wait text Orders\nscroll down --until 'label=\"Order 25\"'\n"
    "click 'label=\"Order 25\"'\nwait text Details\nget text id=total\n",
    f"open {SHOP} shop://faults --relaunch\nwait text Faults\nclick label=Harmless\n",
    SIGN_IN + "wait text Orders\nclick 'label=\"Order 3\"'\nwait label=Pay\nback\n"
    'wait label=Refresh\nfind text "Order 5" click\nwait text "Details of order 5"\nhome\n',
]


def project(folder, flows, count, ini=""):
    (folder / "smoke").mkdir(parents=True)
    (folder / "pytest.ini").write_text(f"[pytest]\n{ini}")
    for number, text in enumerate(islice(cycle(flows), count)):
        (folder / "smoke" / f"flow{number:04}.ad").write_text(text)
    return folder
