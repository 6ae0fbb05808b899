"""`VARIANT`s."""

from psurt.sdk import DWORD, WORD, HResult, Memory, Pointer, Process, Thread, WinError, pointer_to
from psurt_kernel32.api.text import Locale, Locales
from psurt_ole32.api import ELEMENT_SIZES, VT_ARRAY, VT_BYREF, TaskMemory, Vt, query
from psurt_oleaut32.coercion import Raw, coerce
from psurt_oleaut32.dll import oleaut32
from psurt_oleaut32.ownership import (
    INTERFACE_IDS,
    VALUE_OFFSET,
    VARIANT_SIZE,
    assign,
    checked_type,
    clear,
    variant_bytes,
)
from psurt_oleaut32.strings import UTF16, text_of

VARIANT_ALPHABOOL, VARIANT_LOCALBOOL = 2, 0x10


def locale_or_default(process: Process, lcid: int) -> Locale:
    locales = process.service(Locales)
    try:
        return locales.customised(locales.by_id(lcid))
    except WinError:
        return locales.user


def stored(process: Process, raw: Raw) -> bytes:
    """Text becomes a new `BSTR`."""
    return (
        process.service(TaskMemory).new_bstr(UTF16.encode(raw)).to_bytes(4, "little") if isinstance(raw, str) else raw
    )


def _dereferenced(memory: Memory, address: int) -> bytes:
    """The variant as it would be if it held its value directly."""
    kind, pointer = checked_type(memory.u16(address)), memory.u32(address + VALUE_OFFSET)
    if not kind & VT_BYREF:
        return memory.read(address, VARIANT_SIZE)
    kind &= ~VT_BYREF
    if not pointer or (kind == Vt.VARIANT and memory.u16(pointer) == VT_BYREF | Vt.VARIANT):
        raise WinError(HResult.E_INVALIDARG)
    if kind == Vt.VARIANT:
        return _dereferenced(memory, pointer)
    return variant_bytes(kind, memory.read(pointer, 4 if kind & VT_ARRAY else ELEMENT_SIZES[kind]))


@oleaut32.export()
def VariantInit(memory: Memory, variant: Pointer) -> None:
    memory.set_u16(variant, Vt.EMPTY)


@oleaut32.export()
async def VariantClear(thread: Thread, variant: Pointer) -> None:
    if not variant:
        raise WinError(HResult.E_INVALIDARG)
    await clear(thread, Vt.VARIANT, variant)


@oleaut32.export()
async def VariantCopy(thread: Thread, memory: Memory, target: Pointer, source: Pointer) -> None:
    checked_type(memory.u16(source))
    if target != source:
        await assign(thread, Vt.VARIANT, target, memory.read(source, VARIANT_SIZE))


@oleaut32.export()
async def VariantCopyInd(thread: Thread, memory: Memory, target: Pointer, source: Pointer) -> None:
    await assign(thread, Vt.VARIANT, target, _dereferenced(memory, source))


@oleaut32.export()
async def VariantChangeTypeEx(
    thread: Thread, target: Pointer, source: Pointer, lcid: DWORD, flags: WORD, kind: WORD
) -> None:
    process, memory = thread.process, thread.process.memory
    data = _dereferenced(memory, source)
    own, pointer = int.from_bytes(data[:2], "little"), int.from_bytes(data[VALUE_OFFSET:][:4], "little")
    if checked_type(kind) == own:
        return await assign(thread, Vt.VARIANT, target, data)
    checked_type(memory.u16(target))
    if own in INTERFACE_IDS and kind in INTERFACE_IDS:
        with thread.scratch(bytes(4)) as result:
            if pointer:
                await query(thread, pointer, INTERFACE_IDS[kind], pointer_to(Pointer, memory, result))
            value = memory.read(result, 4)
    else:
        raw = (
            text_of(process.service(TaskMemory), pointer)
            if own == Vt.BSTR
            else data[VALUE_OFFSET * (own != Vt.DECIMAL) :]
        )
        as_word = bool(flags & (VARIANT_ALPHABOOL | VARIANT_LOCALBOOL))
        value = stored(process, coerce(own, raw, kind, locale_or_default(process, lcid), as_word=as_word))
    await clear(thread, Vt.VARIANT, target)
    return memory.write(target, variant_bytes(kind, value))


@oleaut32.export()
async def VariantChangeType(thread: Thread, target: Pointer, source: Pointer, flags: WORD, kind: WORD) -> None:
    await VariantChangeTypeEx(thread, target, source, 0, flags, kind)
