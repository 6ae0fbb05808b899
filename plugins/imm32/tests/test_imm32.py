"""Input contexts, and SDL's composition events as the guest sees them."""

import shutil
from pathlib import Path

import pytest

from psurt.testing import check_exports, check_structs
from psurt_imm32.exports import CANDIDATEFORM, COMPOSITIONFORM, imm32


@pytest.mark.reference
def test_contexts_keep_their_settings(guest):
    guest.check("contexts.c", "-limm32")


def test_composition_arrives_in_utf16_and_in_the_code_page_only_while_wanted(guest, x_display, tmp_path):
    record = tmp_path / "site" / "puppet-1.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: puppet\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[psurt]\npuppet = puppet\n")
    shutil.copy(Path(__file__).with_name("puppet.py"), record.parent)
    guest.environment |= {"PYTHONPATH": str(record.parent), "DISPLAY": x_display}
    guest.check("composition.c", "-limm32", headless=False, options=["--code-page", "932"])


def test_declarations_match_the_headers():
    check_exports(imm32)
    check_structs([COMPOSITIONFORM, CANDIDATEFORM])
