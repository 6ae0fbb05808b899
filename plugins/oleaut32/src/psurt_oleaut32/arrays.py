"""`SAFEARRAY`s."""

from uuid import UUID

from psurt.sdk import DWORD, GUID, LONG, UINT, WORD, HResult, Memory, Pointer, Process, Ptr, Thread, WinError
from psurt_ole32.api import ELEMENT_SIZES, TaskMemory, Vt
from psurt_oleaut32.dll import DispError, oleaut32
from psurt_oleaut32.ownership import (
    FADF_FIXEDSIZE,
    FADF_HAVEIID,
    FADF_HAVEVARTYPE,
    HIDDEN_SIZE,
    INTERFACE_IDS,
    OWNING_FEATURES,
    SAFEARRAYBOUND,
    SafeArray,
    assign,
    clear,
    duplicate,
)

_MOST_DIMENSIONS = _MOST_LOCKS = 0xFFFF


def _describe(process: Process, kind: int, dimensions: int) -> SafeArray:
    if not 0 < dimensions <= _MOST_DIMENSIONS:
        raise WinError(HResult.E_INVALIDARG)
    array = SafeArray.new(process, dimensions)
    array.header.cbElements = ELEMENT_SIZES.get(kind, 0) if kind <= Vt.UINT else 0
    array.header.fFeatures = FADF_HAVEIID if kind in INTERFACE_IDS else FADF_HAVEVARTYPE
    hidden = INTERFACE_IDS[kind].bytes_le if kind in INTERFACE_IDS else kind.to_bytes(4, "little")
    process.memory.write(array.address - len(hidden), hidden)
    array.save()
    return array


def _create(process: Process, kind: int, bounds: list[SAFEARRAYBOUND], iid: UUID | None = None) -> SafeArray:
    array = _describe(process, kind, len(bounds))
    array.header.fFeatures |= OWNING_FEATURES.get(kind, 0)
    array.bounds = bounds[::-1]
    try:
        if not array.header.cbElements:
            raise WinError(DispError.BADVARTYPE)
        array.allocate()
    except WinError:
        array.destroy_descriptor()
        raise
    if iid and kind in INTERFACE_IDS:
        process.memory.write(array.address - HIDDEN_SIZE, iid.bytes_le)
    return array


def _bound(array: SafeArray, dimension: int) -> SAFEARRAYBOUND:
    if not 0 < dimension <= len(array.bounds):
        raise WinError(DispError.BADINDEX)
    return array.bounds[-dimension]


def _element(array: SafeArray, indices: Ptr[LONG]) -> int:
    """The first index varies fastest."""
    if not (indices and array.header.pvData):
        raise WinError(HResult.E_INVALIDARG)
    position = 0
    for bound, index in zip(array.bounds, reversed(indices.read_array(len(array.bounds))), strict=True):
        if not 0 <= index - bound.lLbound < bound.cElements:
            raise WinError(DispError.BADINDEX)
        position = position * bound.cElements + index - bound.lLbound
    return array.header.pvData + position * array.header.cbElements


@oleaut32.export(fails=0)
def SafeArrayCreateEx(
    process: Process, kind: WORD, dimensions: UINT, bounds: Ptr[SAFEARRAYBOUND], iid: GUID | None
) -> Pointer:
    return _create(
        process, kind, bounds.read_array(dimensions) if bounds and dimensions <= _MOST_DIMENSIONS else [], iid
    ).address


@oleaut32.export(fails=0)
def SafeArrayCreate(process: Process, kind: WORD, dimensions: UINT, bounds: Ptr[SAFEARRAYBOUND]) -> Pointer:
    return SafeArrayCreateEx(process, kind, dimensions, bounds, None)


@oleaut32.export(fails=0)
def SafeArrayCreateVectorEx(process: Process, kind: WORD, first: LONG, count: DWORD, iid: GUID | None) -> Pointer:
    return _create(process, kind, [SAFEARRAYBOUND(count, first)], iid).address


@oleaut32.export(fails=0)
def SafeArrayCreateVector(process: Process, kind: WORD, first: LONG, count: DWORD) -> Pointer:
    return SafeArrayCreateVectorEx(process, kind, first, count, None)


@oleaut32.export()
def SafeArrayAllocDescriptor(process: Process, dimensions: UINT, result: Ptr[Pointer]) -> None:
    if not (0 < dimensions <= _MOST_DIMENSIONS and result):
        raise WinError(HResult.E_INVALIDARG if result else HResult.E_POINTER)
    result.write(SafeArray.new(process, dimensions).address)


@oleaut32.export()
def SafeArrayAllocDescriptorEx(process: Process, kind: WORD, dimensions: UINT, result: Ptr[Pointer]) -> None:
    result.write(_describe(process, kind, dimensions).address)


@oleaut32.export()
def SafeArrayAllocData(array: SafeArray) -> None:
    array.allocate()


@oleaut32.export()
async def SafeArrayDestroyData(thread: Thread, array: SafeArray) -> None:
    await array.destroy_data(thread)


@oleaut32.export()
def SafeArrayDestroyDescriptor(array: SafeArray | None) -> None:
    if array:
        array.destroy_descriptor()


@oleaut32.export()
async def SafeArrayDestroy(thread: Thread, array: SafeArray | None) -> None:
    if array:
        await array.destroy_data(thread)
        array.destroy_descriptor()


@oleaut32.export()
async def SafeArrayCopy(thread: Thread, array: SafeArray | None, result: Ptr[Pointer]) -> None:
    if not result:
        raise WinError(HResult.E_INVALIDARG)
    result.write((await array.copy(thread)).address if array else 0)


@oleaut32.export()
async def SafeArrayCopyData(thread: Thread, source: SafeArray, target: SafeArray) -> None:
    shapes = [
        (each.header.cbElements, each.owning_type, [bound.cElements for bound in each.bounds])
        for each in (source, target)
    ]
    if shapes[0] != shapes[1] or not target.header.pvData:
        raise WinError(HResult.E_INVALIDARG)
    if source.header.pvData != target.header.pvData:
        for at in target.owning_elements():
            await clear(thread, target.owning_type, at)
        await target.copy_data_from(thread, source)


@oleaut32.export()
async def SafeArrayRedim(thread: Thread, tasks: TaskMemory, array: SafeArray, bound: SAFEARRAYBOUND | None) -> None:
    """Only the last dimension can change."""
    if bound is None or not array.bounds or array.header.fFeatures & FADF_FIXEDSIZE:
        raise WinError(HResult.E_INVALIDARG)
    array.require_unlocked()
    old, memory = SafeArray(array.process, array.address), array.process.memory
    array.bounds[0] = bound
    array.allocate()
    if old.header.pvData:
        memory.write(array.header.pvData, memory.read(old.header.pvData, min(old.size, array.size)))
    for at in old.owning_elements(array.size):
        await clear(thread, old.owning_type, at)
    tasks.free(old.header.pvData)


@oleaut32.export(fails=0)
def SafeArrayGetDim(array: SafeArray) -> UINT:
    return array.header.cDims


@oleaut32.export(fails=0)
def SafeArrayGetElemsize(array: SafeArray) -> UINT:
    return array.header.cbElements


@oleaut32.export()
def SafeArrayGetLBound(array: SafeArray, dimension: UINT, result: Ptr[LONG]) -> None:
    result.write(_bound(array, dimension).lLbound)


@oleaut32.export()
def SafeArrayGetUBound(array: SafeArray, dimension: UINT, result: Ptr[LONG]) -> None:
    bound = _bound(array, dimension)
    result.write(bound.lLbound + bound.cElements - 1)


@oleaut32.export()
def SafeArrayGetVartype(memory: Memory, array: SafeArray, result: Ptr[WORD]) -> None:
    kind = memory.u16(array.address - 4) if array.header.fFeatures & FADF_HAVEVARTYPE else array.owning_type
    if not (kind := kind or (Vt.UNKNOWN if array.header.fFeatures & FADF_HAVEIID else Vt.EMPTY)):
        raise WinError(HResult.E_INVALIDARG)
    result.write(kind)


def _iid_address(array: SafeArray) -> int:
    if not array.header.fFeatures & FADF_HAVEIID:
        raise WinError(HResult.E_INVALIDARG)
    return array.address - HIDDEN_SIZE


@oleaut32.export()
def SafeArrayGetIID(memory: Memory, array: SafeArray, result: Pointer) -> None:
    memory.write(result, memory.read(_iid_address(array), HIDDEN_SIZE))


@oleaut32.export()
def SafeArraySetIID(memory: Memory, array: SafeArray, iid: GUID) -> None:
    memory.write(_iid_address(array), iid.bytes_le)


def _add_locks(array: SafeArray, count: int) -> None:
    array.header.cLocks += count
    if not 0 <= array.header.cLocks <= _MOST_LOCKS:
        raise WinError(HResult.E_UNEXPECTED)
    array.save()


@oleaut32.export()
def SafeArrayLock(array: SafeArray) -> None:
    _add_locks(array, 1)


@oleaut32.export()
@oleaut32.export("SafeArrayUnaccessData")
def SafeArrayUnlock(array: SafeArray) -> None:
    _add_locks(array, -1)


@oleaut32.export()
def SafeArrayAccessData(array: SafeArray, result: Ptr[Pointer]) -> None:
    result.write(array.header.pvData)
    _add_locks(array, 1)


@oleaut32.export()
def SafeArrayPtrOfIndex(array: SafeArray, indices: Ptr[LONG], result: Ptr[Pointer]) -> None:
    result.write(_element(array, indices))


@oleaut32.export()
async def SafeArrayGetElement(
    thread: Thread, memory: Memory, array: SafeArray, indices: Ptr[LONG], result: Pointer
) -> None:
    if not result:
        raise WinError(HResult.E_INVALIDARG)
    memory.write(result, memory.read(_element(array, indices), array.header.cbElements))
    await duplicate(thread, array.owning_type, result)


@oleaut32.export()
async def SafeArrayPutElement(
    thread: Thread, memory: Memory, array: SafeArray, indices: Ptr[LONG], value: Pointer
) -> None:
    """A string or an interface is passed as itself, and anything else by its address."""
    at, kind = _element(array, indices), array.owning_type
    if kind in (Vt.EMPTY, Vt.VARIANT) and not value:
        raise WinError(HResult.E_INVALIDARG)
    if kind == Vt.EMPTY:
        memory.write(at, memory.read(value, array.header.cbElements))
    else:
        await assign(
            thread,
            kind,
            at,
            memory.read(value, ELEMENT_SIZES[kind]) if kind == Vt.VARIANT else value.to_bytes(4, "little"),
        )


@oleaut32.export()
def VectorFromBstr(process: Process, tasks: TaskMemory, bstr: Pointer, result: Ptr[Pointer]) -> None:
    data = tasks.bstr_bytes(bstr)
    array = _create(process, Vt.UI1, [SAFEARRAYBOUND(len(data), 0)])
    process.memory.write(array.header.pvData, data)
    result.write(array.address)


@oleaut32.export()
def BstrFromVector(memory: Memory, tasks: TaskMemory, array: SafeArray, result: Ptr[Pointer]) -> None:
    if len(array.bounds) != 1 or array.header.cbElements != 1:
        raise WinError(HResult.E_INVALIDARG)
    result.write(tasks.new_bstr(memory.read(array.header.pvData, array.size)))
