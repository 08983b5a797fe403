"""Slips in a user's own verb fail it, and its arguments stay out of what a failure shows."""

import pytest

from tests.daemon.sessions import sessions
from tests.support.labs import SHOP, lab, taps
from tests.support.runs import OPEN_SHOP, project

__all__ = ["lab", "project", "sessions"]

CONFTEST = """
import pytest
from pytest_mobsmoke import Flag, Step, command

async def awaiting(session): ...

def yielding(session):
    yield

def sign_in(session, email, word, code):
    session.run(Step("wait", ("id=nope", "100")))

@command("login", "login EMAIL PASSWORD", Flag("--code", "text"))
def login(step):
    return lambda session: sign_in(session, *step.args, step.flags["code"])

@command("enter", "enter EMAIL", Flag("--pin", "int"), Flag("--word", "text", repeats=True))
def enter(step):
    def act(session):
        session.run(Step("fill", ("id=email", step.args[0])))
        for secret in (*step.args[1:], step.flags["pin"], *step.flags["word"]):
            session.run(Step("fill", ("id=password", secret)))

    return act

def running(*step):
    return lambda session: session.run(Step(*step))

def mobsmoke_commands():
    actions = {
        "awaiting": awaiting,
        "yielding": yielding,
        "misspelt": running("press", ("id=email",), {"cuont": 2}),
        "untupled": running("type", "hello"),
        "dashed": running("press", ("id=email",), {"--count": 3}),
        "numbered": running("wait", (1,)),
        "lazy": lambda session: map(session.run, []),
        "failing": lambda session: pytest.fail("nah"),
    }
    welcomed = command("welcomed", checks=True)(lambda step: running("wait", ("text", "Welcome")))
    made = [command(name)(lambda step, act=act: act) for name, act in actions.items()]
    denied = command("denied", checks=True)(lambda step: lambda session: False)
    return [login, enter, welcomed, denied, *made]
"""


@pytest.fixture(autouse=True)
def verbs(project):
    project.write("conftest.py", CONFTEST)
    project.ini(mob_health="off")


def test_a_verb_that_would_do_less_than_it_says_fails(project, lab):
    complaints = {
        "awaiting": "ran none of its steps",
        "yielding": "ran none of its steps",
        "lazy": "ran none of its steps",
        "denied": "returned False",
        "misspelt": "unknown flag `cuont`",
        "untupled": "must be a tuple",
        "dashed": "",
        "numbered": "",
        "welcomed": "",
    }
    project.flows(**{verb: f"{OPEN_SHOP}{verb}\n" for verb in complaints})
    project.flows(unreached=OPEN_SHOP + "if platform ios\nwelcomed\nend\n")
    run = project.run()
    for name, complaint in (complaints | {"unreached": "ran none"}).items():
        assert run.result(name)["outcome"] == ("failed" if complaint else "passed")
        assert complaint in run.result(name)["message"]
    assert len(taps(lab)) == 3


def test_no_traceback_shows_a_verbs_arguments(project, lab):
    project.flows(a=OPEN_SHOP + "login ada Zq1hunter --code Zq2code\n")
    project.write(
        "test_b.py",
        f"""
        def test_b(mob_session):
            mob_session.open("{SHOP}")
            mob_session.login("ada", "Zq3hunter", code="Zq4code")
        """,
    )
    run = project.run("--junitxml=junit.xml")
    assert list(run.outcomes.values()) == ["failed", "failed"]
    assert "def sign_in" in run.output
    assert "Zq" not in run.output + (project.path / "junit.xml").read_text() + str(run.report)


def test_what_a_verb_raises_fails_its_line_and_the_session_goes_on(project, lab, sessions):
    project.flows(a=OPEN_SHOP + "failing\n")
    sessions.ok("open", SHOP)
    error = sessions.error("replay", "smoke")
    assert (error["message"], error["details"]["line"]) == ("Failed: nah", 2)
    assert sessions.error("failing")["message"] == "Failed: nah"
    sessions.ok("welcomed")
    (log,) = sessions.folder.rglob("*.log")
    assert "pytest.fail" in log.read_text()
    log.unlink()


def test_a_recording_keeps_a_verbs_line_without_its_password(project, lab, sessions):
    sessions.ok("open", SHOP, "--save-script", "smoke/a.ad")
    sessions.ok("enter", "ada@example.com", "Zq1hunter", "--pin", "918273", "--word", "Zq2word")
    sessions.ok("welcomed")
    sessions.ok("close")
    lines = (project.path / "smoke/a.ad").read_text().splitlines()
    assert [line for line in lines if line.startswith(("enter", "welcomed", "user"))] == [
        "enter ada@example.com ${PASSWORD} --pin ${PASSWORD_2} --word ${PASSWORD_3}",
        "welcomed",
    ]
