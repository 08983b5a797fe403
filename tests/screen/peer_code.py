"""Runs an expression against the code that agent-device 0.21.36 ships."""

import json
import subprocess
from pathlib import Path

from tests.support import needs

# The single letters are what this release's bundler named the exports.
PRELUDE = """
import {readFileSync} from 'node:fs';
const {dist, data} = JSON.parse(readFileSync(0, 'utf8'));
const android = (await import(`${dist}/mechanics.js`)).r;
const selectors = await import(`${dist}/selectors.js`);
const {n: readSteps, r: readHeader} = await import(`${dist}/script.js`);
const {t: scopeOf, s: expand} = await import(`${dist}/vars.js`);
const nodes = (xml, interactiveOnly) => android.buildUiHierarchySnapshot(
    android.parseUiHierarchyTree(xml), undefined, {interactiveOnly}).nodes;
const orNull = attempt => { try { return attempt(); } catch { return null; } };
"""


def ask_peer(expression, data):
    dist = Path(needs.program("agent-device")).resolve().parents[1] / "dist/src"
    script = f"{PRELUDE}console.log(JSON.stringify({expression}));"
    done = subprocess.run(
        [needs.program("node"), "--input-type=module", "-e", script],
        input=json.dumps({"dist": dist.as_uri(), "data": data}),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    return json.loads(done.stdout)
