"""Guests that draw each feature and check pixels."""

import pytest

slow = lambda name: pytest.param(name, marks=pytest.mark.slow)


@pytest.mark.reference
@pytest.mark.parametrize("name", ["vertex_stage", "pixel_stage", "output", "resources", "objects"])
def test_pixels_and_results_are_as_documented(draws, name):
    draws(f"{name}.c")


@pytest.mark.parametrize("name", [slow("vertex_stage"), slow("pixel_stage"), "output", "resources"])
def test_they_are_the_same_without_optional_gpu_features(draws, profile, name):
    draws(f"{name}.c", options=profile("baseline-gpu = true"))
