"""The D3DX 9 utility library for psurt."""

from psurt.sdk import DllEntry, hookimpl

_VERSIONS = [f"d3dx9_{number}" for number in range(24, 44)]
_NOTE = (
    "psurt's d3dx9 has no effects, shader assembler, HLSL compiler, meshes or animation. If the game needs those, put "
    "the d3dx9_NN.dll that it imports, from the DirectX runtime, in the game's folder: that file is used instead. "
    "d3dx9_42 and d3dx9_43 also need D3DCompiler_NN.dll there."
)


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("d3dx9", "psurt_d3dx9.exports:d3dx9", aliases=_VERSIONS, note=_NOTE)]
