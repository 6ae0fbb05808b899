"""`BSTR`s."""

from psurt.sdk import DWORD, UINT, Charset, Memory, Pointer, Ptr
from psurt_kernel32.api.text import compare
from psurt_ole32.api import TaskMemory
from psurt_oleaut32.dll import oleaut32

UTF16 = Charset(wide=True)
VARCMP_EQ = 1


def text_of(tasks: TaskMemory, bstr: int) -> str:
    data = tasks.bstr_bytes(bstr)
    return UTF16.decode(data[: len(data) & ~1])


@oleaut32.export(fails=0)
def SysAllocStringByteLen(tasks: TaskMemory, source: Pointer, size: UINT) -> Pointer:
    return tasks.new_bstr(tasks.process.memory.read(source, size) if source else b"", size)


@oleaut32.export(fails=0)
def SysAllocStringLen(tasks: TaskMemory, source: Pointer, length: UINT) -> Pointer:
    return SysAllocStringByteLen(tasks, source, 2 * length)


@oleaut32.export(fails=0)
def SysAllocString(tasks: TaskMemory, source: Pointer) -> Pointer:
    return source and tasks.new_bstr(tasks.process.memory.string(source, 2))


@oleaut32.export(fails=0)
def SysReAllocStringLen(tasks: TaskMemory, bstr: Ptr[Pointer], source: Pointer, length: UINT) -> bool:
    old = bstr.read()
    # Growing a string in place passes its own address, which has less than `length` behind it.
    keeps = source in (0, old)
    new = SysAllocStringLen(tasks, 0 if keeps else source, length)
    if keeps:
        tasks.process.memory.write(new, tasks.bstr_bytes(old)[: 2 * length])
    tasks.free_bstr(old)
    bstr.write(new)
    return True


@oleaut32.export(fails=0)
def SysReAllocString(tasks: TaskMemory, bstr: Ptr[Pointer], source: Pointer) -> bool:
    if not bstr:
        return False
    old = bstr.read()
    bstr.write(SysAllocString(tasks, source))
    tasks.free_bstr(old)
    return True


@oleaut32.export()
def SysFreeString(tasks: TaskMemory, bstr: Pointer) -> None:
    tasks.free_bstr(bstr)


@oleaut32.export()
def SysStringByteLen(memory: Memory, bstr: Pointer) -> UINT:
    return bstr and memory.u32(bstr - 4)


@oleaut32.export()
def SysStringLen(memory: Memory, bstr: Pointer) -> UINT:
    return SysStringByteLen(memory, bstr) // 2


@oleaut32.export()
def VarBstrCat(tasks: TaskMemory, left: Pointer, right: Pointer, result: Ptr[Pointer]) -> None:
    result.write(tasks.new_bstr(tasks.bstr_bytes(left) + tasks.bstr_bytes(right)))


@oleaut32.export()
def VarBstrCmp(tasks: TaskMemory, left: Pointer, right: Pointer, lcid: DWORD, flags: DWORD) -> int:
    first, second = text_of(tasks, left), text_of(tasks, right)
    return VARCMP_EQ + (compare(first, second, flags) if lcid else (first > second) - (first < second))


@oleaut32.export(inert="freed strings are never cached")
def SetOaNoCache() -> None:
    pass
