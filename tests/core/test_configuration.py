import pytest

from pytest_mobsmoke.core.configuration import load_settings
from pytest_mobsmoke.core.errors import InvalidArgsError

INI = "mob_retries = 2\nmob_flows = flows\nmob_fail_fast = true\nmob_devices = a, b\n  c\n"
TOML = 'mob_retries = 2\nmob_flows = "flows"\nmob_fail_fast = true\nmob_devices = ["a, b", "c"]\n'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pytest.ini", "\ufeff[pytest]\n" + INI.replace("\n", "\r\n")),
        ("tox.ini", "[pytest]\n" + INI),
        ("setup.cfg", "[tool:pytest]\n" + INI),
        ("pytest.toml", "[pytest]\n" + TOML),
        ("pyproject.toml", "[tool.pytest]\n" + TOML),
        ("pyproject.toml", "[tool.pytest.ini_options]\n" + TOML),
    ],
)
def test_every_file_that_pytest_reads_is_found_from_a_subfolder(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/pyproject.toml").write_text("[project]\n")
    settings = load_settings(cwd=tmp_path / "deep")
    assert (settings.retries, settings.fail_fast, settings.devices) == (2, True, ("a", "b", "c"))
    assert settings.flows == tmp_path / "flows"


def test_the_option_beats_the_variables_which_beat_the_ini_file(tmp_path, monkeypatch):
    (tmp_path / "pytest.ini").write_text("[pytest]\nmob_android_allowlist = ini\n")
    assert load_settings(cwd=tmp_path).android_allowlist == ("ini",)
    for variable in ("ANDROID_DEVICE_ALLOWLIST", "AGENT_DEVICE_ANDROID_DEVICE_ALLOWLIST"):
        monkeypatch.setenv(variable, variable)
        assert load_settings(cwd=tmp_path).android_allowlist == (variable,)
    assert load_settings({"android_allowlist": ["own"]}, tmp_path).android_allowlist == ("own",)


def test_a_platforms_own_app_wins_over_the_general_one(tmp_path):
    settings = load_settings({"app": ["ios:com.b", "com.a"]}, tmp_path)
    assert (settings.app_for("android"), settings.app_for("ios")) == ("com.a", "com.b")


@pytest.mark.parametrize(
    "given",
    [
        {"timeout_scale": "nan"},
        {"timeout_scale": "0"},
        {"pool": "1.5"},
        {"env": ["AD_X=1"]},
        {"app": ["com.a", "com.b"]},
    ],
)
def test_bad_values_name_their_option(tmp_path, given):
    with pytest.raises(InvalidArgsError, match="--mob-" + next(iter(given))[:3]):
        load_settings(given, tmp_path)


def test_a_variable_that_has_lost_its_name_is_not_echoed(tmp_path):
    with pytest.raises(InvalidArgsError) as caught:
        load_settings({"env": ["hunter2"]}, tmp_path)
    assert "hunter2" not in str(caught.value)
