import pytest

from psurt.testing import check_exports, check_interfaces, check_structs
from psurt_ddraw import structs
from psurt_ddraw.exports import ddraw

FLAGS = ("-lddraw", "-ld3d9", "-lole32", "-Wno-missing-braces", "-Wno-unused-value")


@pytest.mark.reference
def test_probes_are_answered(guest):
    guest.check("probes.c", *FLAGS)


def test_video_memory_is_the_profiles(guest, tmp_path):
    profile = tmp_path / "profile.toml"
    profile.write_text("[graphics]\nvideo-memory = 96\n")
    assert "96 MB, 96 MB" in guest.check("probes.c", *FLAGS, options=["--profile", str(profile)]).stdout


def test_declarations_match_the_headers():
    check_exports(ddraw)
    check_interfaces(ddraw, ["ddraw.h"])
    check_structs([each for name, each in vars(structs).items() if name.startswith("DD")], ["ddraw.h"])
