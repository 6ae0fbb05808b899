"""Fits the texture that a program asks for to what the device can make."""

import attrs

from psurt.sdk import DWORD, Pointer, Ptr, Thread
from psurt_d3d9.api import (
    D3DCAPS9,
    D3DDEVICE_CREATION_PARAMETERS,
    D3DDISPLAYMODE,
    FORMATS,
    Format,
    IDirect3D9,
    Pool,
    ResourceType,
    Usage,
)
from psurt_d3dx9.direct3d import OUT, Remote, device_at, failed
from psurt_d3dx9.dll import D3DERR_NOTAVAILABLE, D3DX_DEFAULT, d3dx9, require
from psurt_d3dx9.textures.levels import INTERFACES
from psurt_d3dx9.textures.pixels import ARGB, NAMED, Size, is_luminance, is_paletted, most_levels

_DEFAULT_SIDE = 256
_POW2, _SQUAREONLY, _NONPOW2CONDITIONAL, _CUBEMAP_POW2, _VOLUMEMAP_POW2 = 0x2, 0x20, 0x100, 0x20000, 0x40000
_CUBEMAP, _VOLUMEMAP, _MIPMAP, _MIPVOLUMEMAP, _MIPCUBEMAP = 0x800, 0x2000, 0x4000, 0x8000, 0x10000
# The capabilities that a kind needs, that give it mipmaps, and that restrict it to powers of two.
_CAPS = {
    ResourceType.TEXTURE: (0, _MIPMAP, _POW2),
    ResourceType.CUBETEXTURE: (_CUBEMAP, _MIPCUBEMAP, _CUBEMAP_POW2),
    ResourceType.VOLUMETEXTURE: (_VOLUMEMAP, _MIPVOLUMEMAP, _VOLUMEMAP_POW2),
}
_BUFFER_USAGES = 0x1E8  # WRITEONLY, DONOTCLIP, POINTS, RTPATCHES and NPATCHES


def power_of_two(number: int) -> int:
    return 1 << (number - 1).bit_length()


@attrs.frozen
class Plan:
    """A texture to be made."""

    kind: int
    size: Size
    levels: int
    usage: int
    format: int
    pool: int

    async def create(self, device: Remote) -> Remote:
        method, sides = {
            ResourceType.TEXTURE: ("CreateTexture", 2),
            ResourceType.CUBETEXTURE: ("CreateCubeTexture", 1),
            ResourceType.VOLUMETEXTURE: ("CreateVolumeTexture", 3),
        }[self.kind]
        arguments = (*self.size[:sides], self.levels, self.usage, self.format, self.pool, OUT, 0)
        return await device.child(INTERFACES[self.kind], method, *arguments)

    async def fitted(self, device: Remote) -> "Plan":
        require(self.pool <= Pool.SCRATCH and (self.usage == D3DX_DEFAULT or not self.usage & _BUFFER_USAGES))
        plan = attrs.evolve(self, usage=0 if self.usage == D3DX_DEFAULT else self.usage)
        code = ARGB.code if self.format in (0, D3DX_DEFAULT) else self.format
        size, has_mipmaps = _filled_in(self.size), True
        if self.pool != Pool.SCRATCH:
            code = await plan._supported_format(device, code)
            caps = await device.get(D3DCAPS9, "GetDeviceCaps")
            needed, mipmaps, _ = _CAPS[self.kind]
            require(caps.TextureCaps & needed == needed, D3DERR_NOTAVAILABLE)
            size, has_mipmaps = plan._supported_size(caps, size, code), bool(caps.TextureCaps & mipmaps)
        if code in FORMATS:
            block = FORMATS[code].block
            size = (-(-size[0] & -block), -(-size[1] & -block), size[2])
        most = most_levels(size) if has_mipmaps else 1
        levels = int(self.levels == 1) if plan.usage & Usage.AUTOGENMIPMAP else min(self.levels or most, most)
        return attrs.evolve(plan, size=size, levels=levels, format=code)

    def _supported_size(self, caps: D3DCAPS9, size: Size, code: int) -> Size:
        compressed = code in FORMATS and FORMATS[code].compression
        flat = self.kind == ResourceType.TEXTURE
        excused = flat and caps.TextureCaps & _NONPOW2CONDITIONAL and self.levels == 1 and not compressed
        sides = list(map(power_of_two, size) if caps.TextureCaps & _CAPS[self.kind][2] and not excused else size)
        if flat and caps.TextureCaps & _SQUAREONLY:
            sides[:2] = [max(sides)] * 2
        volume = self.kind == ResourceType.VOLUMETEXTURE
        limits = [caps.MaxVolumeExtent] * 3 if volume else [caps.MaxTextureWidth, caps.MaxTextureHeight, 1]
        return min(sides[0], limits[0]), min(sides[1], limits[1]), min(sides[2], limits[2])

    async def _supported_format(self, device: Remote, code: int) -> int:
        made = await device.get(D3DDEVICE_CREATION_PARAMETERS, "GetCreationParameters")
        mode = await device.get(D3DDISPLAYMODE, "GetDisplayMode", 0)
        async with await device.child(IDirect3D9, "GetDirect3D") as direct3d:

            async def works(candidate: int) -> bool:
                arguments = (made.AdapterOrdinal, made.DeviceType, mode.Format, self.usage, self.kind, candidate)
                return not failed(await direct3d.call("CheckDeviceFormat", *arguments))

            if await works(code):
                return code
            found = 0
            for each in _substitutes(FORMATS[code]) if code in FORMATS else ():
                if await works(each.code):
                    found = each.code
                    break
        require(found, D3DERR_NOTAVAILABLE)
        return found


def _filled_in(size: Size) -> Size:
    """A side that is left to D3DX takes the other's length."""
    width, height, depth = size
    if width == height == D3DX_DEFAULT:
        width = height = _DEFAULT_SIDE
    width, height = (0 if side == D3DX_DEFAULT else side for side in (width, height))
    if size[0] == D3DX_DEFAULT or size[1] == D3DX_DEFAULT:
        width, height = width or height, height or width
    return width or 1, height or 1, 1 if depth in (0, D3DX_DEFAULT) else depth


def _bits(form: Format) -> dict[str, int]:
    if form.depth_bits:
        return {"D": form.depth_bits, "S": 8 * form.stencil}
    if form.compression or is_paletted(form):
        return dict.fromkeys("RGBA", 8)
    bits = {each.name: each.bits for each in form.channels}
    return bits | dict.fromkeys("RGB", bits.pop("L")) if is_luminance(form) else bits


def _substitutes(wanted: Format) -> list[Format]:
    """Formats of the same nature, best first: those that lose least, and then those that waste least."""

    def cost(form: Format) -> tuple[int, ...]:
        have, want = _bits(form), _bits(wanted)
        missing = sum(1 for name, bits in want.items() if bits and not have.get(name))
        lost = sum(max(bits - have.get(name, 0), 0) for name, bits in want.items())
        greyed = is_luminance(form) and not is_luminance(wanted)
        return greyed, missing, form.floating != wanted.floating, lost, form.size, sum(have.values())

    plain = (each for each in NAMED.values() if not each.compression and not is_paletted(each) and each.size != 3)
    alike = (each for each in plain if (each.signed, not each.depth_bits) == (wanted.signed, not wanted.depth_bits))
    return sorted(alike, key=cost)


async def _check(thread: Thread, device: int, kind: int, usage: int, pool: int, *fields: Ptr[DWORD] | None) -> None:
    """`fields` are the width, height, depth, levels and format."""
    defaults = (D3DX_DEFAULT, D3DX_DEFAULT, D3DX_DEFAULT, D3DX_DEFAULT, 0)
    width, height, depth, levels, code = (p.read() if p else n for p, n in zip(fields, defaults, strict=True))
    if kind == ResourceType.CUBETEXTURE:
        width = height = width or D3DX_DEFAULT
    plan = await Plan(kind, (width, height, depth), levels, usage, code, pool).fitted(device_at(thread, device))
    for field, value in zip(fields, (*plan.size, plan.levels, plan.format), strict=True):
        if field:
            field.write(value)


Field = Ptr[DWORD]


@d3dx9.export()
async def D3DXCheckTextureRequirements(
    thread: Thread, device: Pointer, width: Field, height: Field, levels: Field, usage: DWORD, code: Field, pool: DWORD
) -> None:
    await _check(thread, device, ResourceType.TEXTURE, usage, pool, width, height, None, levels, code)


@d3dx9.export()
async def D3DXCheckCubeTextureRequirements(
    thread: Thread, device: Pointer, side: Field, levels: Field, usage: DWORD, code: Field, pool: DWORD
) -> None:
    await _check(thread, device, ResourceType.CUBETEXTURE, usage, pool, side, None, None, levels, code)


@d3dx9.export()
async def D3DXCheckVolumeTextureRequirements(
    thread: Thread,
    device: Pointer,
    width: Field,
    height: Field,
    depth: Field,
    levels: Field,
    usage: DWORD,
    code: Field,
    pool: DWORD,
) -> None:
    await _check(thread, device, ResourceType.VOLUMETEXTURE, usage, pool, width, height, depth, levels, code)
