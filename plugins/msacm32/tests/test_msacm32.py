import numpy as np
import pytest

from psurt.testing import check_exports, check_structs
from psurt_audio.api import Format
from psurt_msacm32.conversions import PcmConversion
from psurt_msacm32.exports import drivers, formats, msacm32, streams


def test_declarations_match_the_headers():
    structs = [drivers.ACMDRIVERDETAILS, formats.ACMFORMATDETAILS, formats.ACMFORMATTAGDETAILS, streams.ACMSTREAMHEADER]
    check_structs(structs, ["windows.h", "mmreg.h", "msacm.h"])
    check_exports(msacm32)


@pytest.mark.reference
def test_pcm_and_both_kinds_of_adpcm_are_converted(guest):
    guest.check("streams.c", "-lmsacm32")


@pytest.mark.parametrize("rate", [8000, 22050, 48000])
def test_converting_in_pieces_gives_the_same_sound_and_fits_the_promised_size(rate):
    data = (10000 * np.sin(np.arange(4000) / 9)).astype("<i2").tobytes()
    conversion = PcmConversion(Format(11025, 1, 16), Format(rate, 2, 16))
    _, whole = conversion.convert(data, conversion.output_size(len(data)), whole_blocks=False)
    conversion.restart()
    room = conversion.output_size(250)
    pieces = [conversion.convert(data[at : at + 250], room, whole_blocks=False) for at in range(0, len(data), 250)]
    assert all(used == 250 and len(made) <= room for used, made in pieces)
    assert np.frombuffer(b"".join(made for _, made in pieces), "<i2") == pytest.approx(
        np.frombuffer(whole, "<i2"), abs=1
    )
