"""Compares a picture with the reference's, as closely as two correct rasterisers agree.

references/panda.png shows a model from Panda3D (BSD licence), drawn with point-sampled mipmaps.
"""

from pathlib import Path

import numpy as np
from PIL import Image

LEVELS = 24  # a pixel differs when a channel is off by more than this
SHARE = 0.005  # and at most this share of the pixels may differ


def assert_looks_like(path, reference):
    files = (path, Path(__file__).with_name("references") / reference)
    actual, expected = (np.asarray(Image.open(file).convert("RGB"), dtype=int) for file in files)
    assert actual.shape == expected.shape
    assert (abs(actual - expected).max(axis=2) > LEVELS).mean() <= SHARE
