"""Pixel formats, vertex layouts and shader translation, with no engine and no GPU."""

import contextlib
import random

import numpy as np
import pytest

from psurt_d3d9.model import bytecode, pixels, vertices
from psurt_d3d9.model.formats import FORMATS
from psurt_d3d9.wgsl import program


@pytest.mark.parametrize("form", [each for each in FORMATS.values() if each.channels], ids=lambda each: each.name)
def test_decoded_pixels_survive_encoding(form):
    rows = np.random.default_rng(1).integers(0, 0x3C if form.floating else 256, (4, 16 * form.size), np.uint8)
    colours = pixels.decode(form, rows)
    assert np.array_equal(pixels.decode(form, pixels.encode(form, colours)), colours)


@pytest.mark.parametrize("fvf", [0x2, 0x144, 0x112, 0x4002, 0x1118, 0x3_02F2])
def test_a_declaration_knows_its_fvf(fvf):
    assert vertices.fvf_of(vertices.elements_of(fvf)) == fvf


@pytest.mark.parametrize("version", [0xFFFE0101, 0xFFFE0300, 0xFFFF0103, 0xFFFF0104, 0xFFFF0200, 0xFFFF0300])
def test_random_bytecode_is_translated_or_refused(version):
    chance, accepted = random.Random(version), 0
    for _ in range(5000):
        count, kinds = chance.randrange(5), [0, 0, 0, 2, 3, *range(20)]
        words = [version, chance.randrange(97) | count << 24 | chance.randrange(3) << 16]
        for kind in chance.choices(kinds, k=count):
            words.append(
                1 << 31 | (kind & 7) << 28 | (kind & 24) << 8 | chance.randrange(256) << 16 | chance.randrange(3)
            )
        with contextlib.suppress(bytecode.MalformedShader):
            program.check(bytecode.parse([*words, *[0xFFFF] * 8].__getitem__))
            accepted += 1
    assert accepted
