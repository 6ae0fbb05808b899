"""The DLL, and how its functions fail."""

from pathlib import Path

from psurt.sdk import Dll, Error, ReturnsHResult, Thread, WinError

D3DERR_INVALIDCALL = 0x8876086C
D3DERR_NOTAVAILABLE = 0x8876086A
D3DXERR_INVALIDDATA = 0x88760B59
D3DX_DEFAULT, D3DX_DEFAULT_NONPOW2, D3DX_FROM_FILE = 0xFFFF_FFFF, 0xFFFF_FFFE, 0xFFFF_FFFD


class _Errors(ReturnsHResult):
    def fail(self, thread: Thread, code: int) -> int:
        return D3DERR_INVALIDCALL if code == Error.INVALID_PARAMETER else super().fail(thread, code)


ERRORS = _Errors()
d3dx9 = Dll("d3dx9", errors=ERRORS)
d3dx9.guest_code(Path(__file__).with_name("guest"))


def require(condition: object, code: int = D3DERR_INVALIDCALL) -> None:
    if not condition:
        raise WinError(code)


def well_formed(condition: object) -> None:
    require(condition, D3DXERR_INVALIDDATA)
