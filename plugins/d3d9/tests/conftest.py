import pytest


@pytest.fixture
def profile(tmp_path):
    """The options that give a run these keys of the profile's graphics section."""

    def options(*lines):
        path = tmp_path / "profile.toml"
        path.write_text("\n".join(["[graphics]", *lines]))
        return ["--profile", str(path)]

    return options


@pytest.fixture
def draws(guest):
    """Runs a guest whose checks must all hold, with nothing left untranslated."""

    def check(source, **settings):
        outcome = guest.check(source, "-ld3d9", "-lgdi32", "-Wno-missing-braces", "-Wno-unused-value", **settings)
        assert not outcome.summary.get("graphics", {}).get("untranslated"), str(outcome)
        return outcome

    return check
