"""What the guest code hands to the host because it is quicker there: large blocks, and text translation."""

from psurt.sdk import BYTE, DWORD, AnsiStr, InBytes, Memory, Pointer, Private, Process, Ptr
from psurt_msvcrt.declarations import internal

_ANSI, _UTF8, _UTF16 = range(3)
_PAGE = 0x1000
_LARGEST_STEP = 1 << 20
_CONTROL_Z = "\x1a"


@internal
def move_memory(memory: Memory, target: Pointer, source: Pointer, size: DWORD) -> Pointer:
    data = memory.view(source, size)
    memory.writable(target, size)[:] = data
    return target


@internal
def fill_memory(memory: Memory, target: Pointer, value: Private[BYTE], size: DWORD) -> Pointer:
    memory.fill(target, size, value)
    return target


def _step(memory: Memory, size: int, *addresses: int) -> int:
    """`size`, or less if it leads into a bad page, which a search that ends early must not fault on."""
    if all(memory.can_read(address, size) for address in addresses):
        return size
    return min(size, *(_PAGE - address % _PAGE for address in addresses))


@internal
def compare_memory(memory: Memory, left: Pointer, right: Pointer, size: DWORD) -> int:
    while size:
        step = _step(memory, min(size, 16 * _PAGE), left, right)
        first, second = memory.read(left, step), memory.read(right, step)
        if first != second:
            return -1 if first < second else 1
        left, right, size = left + step, right + step, size - step
    return 0


@internal
def find_byte(memory: Memory, address: Pointer, value: Private[BYTE], size: DWORD) -> Pointer:
    step = _PAGE - address % _PAGE
    while size:
        step = min(step, size)
        if (index := memory.read(address, step).find(value)) >= 0:
            return address + index
        address, size = address + step, size - step
        step = _step(memory, min(4 * max(step, _PAGE), _LARGEST_STEP), address)
    return 0


@internal
def text_to_file(memory: Memory, text: InBytes, encoding: int, result: Pointer) -> DWORD:
    if encoding == _ANSI:
        data = bytes(text).replace(b"\n", b"\r\n")
    else:
        lines = str(text, "utf-16-le", "surrogatepass").replace("\n", "\r\n")
        data = lines.encode("utf-8", "replace") if encoding == _UTF8 else lines.encode("utf-16-le", "surrogatepass")
    memory.write(result, data)
    return len(data)


@internal
def file_to_text(
    memory: Memory, address: Pointer, size: DWORD, encoding: int, stops: bool, used: Ptr[DWORD], dropped: Ptr[BYTE]
) -> DWORD:
    # Latin-1 stands for bytes as they are.
    codec = "utf-16-le" if encoding == _UTF16 else "latin-1"
    text = memory.read(address, size & ~1 if encoding == _UTF16 else size).decode(codec, "surrogatepass")
    if stops and _CONTROL_Z in text:
        text = text.partition(_CONTROL_Z)[0]
        size = len(text.encode(codec, "surrogatepass"))
    used.write(size)
    dropped.write("\r\n" in text)
    data = text.replace("\r\n", "\n").encode(codec, "surrogatepass")
    if encoding == _UTF8:
        data = data.decode("utf-8", "replace").encode("utf-16-le")
    memory.write(address, data)
    return len(data)


@internal
def widen_path(process: Process, path: AnsiStr, buffer: Pointer, capacity: DWORD) -> bool:
    data = (path + "\0").encode("utf-16-le", "surrogatepass")
    if len(data) > 2 * capacity:
        return False
    process.memory.write(buffer, data)
    return True
