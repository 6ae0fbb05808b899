"""wgpu-py's private cffi layer, which encodes a draw several times faster. pyproject.toml pins its version."""

from typing import Any

from wgpu.backends.wgpu_native._api import libf
from wgpu.backends.wgpu_native._ffi import ffi, lib

__all__ = ["ffi", "handle", "lib", "libf"]


def handle(wrapper: Any) -> Any:
    """The C object, which is valid while `wrapper` lives."""
    return wrapper._internal
