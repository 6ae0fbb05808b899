"""Characters, `wsprintf` and string resources."""

import re
from collections.abc import Callable

from psurt.sdk import (
    DWORD,
    UINT,
    WORD,
    Charset,
    Error,
    Memory,
    Pointer,
    Private,
    Process,
    TextBuffer,
    Thread,
    VaList,
    VarArgs,
    WinError,
)
from psurt_kernel32.api import text as characters
from psurt_kernel32.api.system import Resources
from psurt_user32.constants import signed
from psurt_user32.dll import user32

RT_STRING = 6
_LONGEST_RESULT = 1024
_DIRECTIVE = re.compile(r"%([-#]*)(0*)(\d{0,9})(?:\.(\d{0,9}))?(I64|I32|[hlwI]?)(.?)", re.S)


def _convert(memory: Memory, charset: Charset, address: int, length: int, change: Callable[[str], str]) -> None:
    """Changes text where it lies. A character that would change its size, or cannot be decoded, stays."""
    data = memory.string(address, charset.unit) if length < 0 else memory.read(address, length * charset.unit)
    if charset.wide or data.isascii():
        changed = charset.encode(change(charset.decode(data)))
    else:
        page, changed = characters.code_page(charset.code_page), b""
        while rest := data[len(changed) : len(changed) + 2]:
            old = rest[: 1 + page.is_lead_byte(rest[0])]
            new = charset.encode(change(charset.decode(old)), "ignore")
            changed += new if len(new) == len(old) else old
    if changed != data:
        memory.write(address, changed)


def _convert_one(memory: Memory, charset: Charset, value: int, change: Callable[[str], str]) -> int:
    if value > 0xFFFF:
        _convert(memory, charset, value, -1, change)
        return value
    if charset.wide:
        return ord(change(chr(value)))
    changed = charset.encode(change(charset.decode(bytes([value & 0xFF]))), "ignore")
    return changed[0] if len(changed) == 1 else value


@user32.export(text_variants=True)
def CharUpper(memory: Memory, charset: Charset, text: Private[Pointer]) -> Private[Pointer]:
    return _convert_one(memory, charset, text, characters.upper)


@user32.export(text_variants=True)
def CharLower(memory: Memory, charset: Charset, text: Private[Pointer]) -> Private[Pointer]:
    return _convert_one(memory, charset, text, characters.lower)


@user32.export(text_variants=True)
def CharUpperBuff(memory: Memory, charset: Charset, text: Pointer, length: DWORD) -> DWORD:
    _convert(memory, charset, text, length if text else 0, characters.upper)
    return length if text else 0


@user32.export(text_variants=True)
def CharLowerBuff(memory: Memory, charset: Charset, text: Pointer, length: DWORD) -> DWORD:
    _convert(memory, charset, text, length if text else 0, characters.lower)
    return length if text else 0


def _type_of(charset: Charset, character: int) -> int:
    letter = chr(character) if charset.wide else charset.decode(bytes([character & 0xFF]), "ignore")
    return characters.character_type(letter) if letter else 0


@user32.export(text_variants=True)
def IsCharAlpha(charset: Charset, character: Private[WORD]) -> bool:
    return bool(_type_of(charset, character) & characters.C1_ALPHA)


@user32.export(text_variants=True)
def IsCharAlphaNumeric(charset: Charset, character: Private[WORD]) -> bool:
    return bool(_type_of(charset, character) & (characters.C1_ALPHA | characters.C1_DIGIT))


@user32.export(text_variants=True)
def IsCharUpper(charset: Charset, character: Private[WORD]) -> bool:
    return bool(_type_of(charset, character) & characters.C1_UPPER)


@user32.export(text_variants=True)
def IsCharLower(charset: Charset, character: Private[WORD]) -> bool:
    return bool(_type_of(charset, character) & characters.C1_LOWER)


@user32.export()
def CharNextExA(process: Process, locales: characters.Locales, page: WORD, text: Pointer, flags: DWORD) -> Pointer:
    if not (first := process.memory.read(text, 1)[0]):
        return text
    return text + 1 + (locales.code_page(page).is_lead_byte(first) and process.memory.read(text + 1, 1) != b"\0")


@user32.export()
def CharPrevExA(
    process: Process, locales: characters.Locales, page: WORD, start: Pointer, text: Pointer, flags: DWORD
) -> Pointer:
    if text <= start:
        return start
    # An odd run of lead bytes before the last byte makes that a trail byte.
    is_lead_byte, at = locales.code_page(page).is_lead_byte, text - 1
    while at > start and is_lead_byte(process.memory.read(at - 1, 1)[0]):
        at -= 1
    return text - 1 - (text - 1 - at) % 2


@user32.export()
def CharNextA(process: Process, locales: characters.Locales, text: Pointer) -> Pointer:
    return CharNextExA(process, locales, 0, text, 0)


@user32.export()
def CharPrevA(process: Process, locales: characters.Locales, start: Pointer, text: Pointer) -> Pointer:
    return CharPrevExA(process, locales, 0, start, text, 0)


@user32.export()
def CharNextW(memory: Memory, text: Pointer) -> Pointer:
    return text + 2 * bool(memory.u16(text))


@user32.export()
def CharPrevW(start: Pointer, text: Pointer) -> Pointer:
    return text - 2 if text > start else start


@user32.export(text_variants=True)
def CharToOemBuff(
    locales: characters.Locales, charset: Charset, source: Pointer, target: Pointer, length: DWORD
) -> bool:
    memory = locales.process.memory
    if source and target:
        data, _ = characters.code_page(locales.oem_code_page).encode(charset.read(memory, source, length))
        memory.write(target, data[:length])
    return bool(source and target)


@user32.export(text_variants=True)
def OemToCharBuff(
    locales: characters.Locales, charset: Charset, source: Pointer, target: Pointer, length: DWORD
) -> bool:
    memory = locales.process.memory
    if source and target:
        text = characters.code_page(locales.oem_code_page).decode(memory.read(source, length))
        memory.write(target, charset.encode(text)[: length * charset.unit])
    return bool(source and target)


@user32.export(text_variants=True)
def CharToOem(locales: characters.Locales, charset: Charset, source: str | None, target: Pointer) -> bool:
    if source is not None and target:
        locales.process.memory.write(target, characters.code_page(locales.oem_code_page).encode(source)[0] + b"\0")
    return source is not None and bool(target)


@user32.export(text_variants=True)
def OemToChar(locales: characters.Locales, charset: Charset, source: Pointer, target: Pointer) -> bool:
    return OemToCharBuff(locales, charset, source, target, source and len(locales.process.memory.string(source)) + 1)


def _format_one(memory: Memory, charset: Charset, arguments: VarArgs, match: re.Match[str]) -> str:
    flags, zeros, digits, places, size, kind = match.groups()
    width, precision = min(int(digits or 0), _LONGEST_RESULT), min(int(places or 0), _LONGEST_RESULT)
    if kind and kind in "cCsS":
        own = charset.variant(wide=size in ("l", "w") or (size != "h" and charset.wide == kind.islower()))
        value = arguments.word()
        if kind in "cC":
            body = own.decode(value.to_bytes(4, "little")[: own.unit])
        else:
            body = own.decode(memory.string(value, own.unit, precision or _LONGEST_RESULT)) if value else ""
        padding = " " * (width - charset.length(body))
        return body + padding if "-" in flags else padding + body
    if not (kind and kind in "diuxXp"):
        return kind
    value = arguments.quad() if size == "I64" else arguments.word()
    if kind in "di":
        value = value - (value >> 63 << 64) if size == "I64" else signed(value)
    body = format(abs(value), {"x": "x", "X": "X", "p": "08X"}.get(kind, "d")).rjust(precision, "0")
    sign, prefix = "-" * (value < 0), "0" + kind if "#" in flags and kind in "xX" else ""
    if "-" in flags:
        return prefix + (sign + body).ljust(width)
    return (
        prefix + sign + body.rjust(width - len(sign), "0")
        if zeros
        else " " * (width - len(sign + body)) + prefix + sign + body
    )


@user32.export(text_variants=True)
def wvsprintf(memory: Memory, charset: Charset, buffer: Pointer, template: Pointer, arguments: VaList) -> int:
    # Latin-1 carries an ANSI string's bytes through unchanged.
    carrier = charset if charset.wide else Charset(28591)

    def substitute(match: re.Match[str]) -> str:
        is_wide_text = (
            match[6] and match[6] in "cCsS" and (match[5] in ("l", "w") or (match[5] != "h" and match[6].isupper()))
        )
        if is_wide_text and not charset.wide:
            return carrier.decode(charset.encode(_format_one(memory, charset, arguments, match)))
        return _format_one(memory, carrier, arguments, match)

    text = _DIRECTIVE.sub(substitute, carrier.read(memory, template))
    return carrier.write(memory, buffer, text, _LONGEST_RESULT + 1)


@user32.export(text_variants=True, calling="cdecl")
def wsprintf(memory: Memory, charset: Charset, buffer: Pointer, template: Pointer, arguments: VarArgs) -> int:
    return wvsprintf(memory, charset, buffer, template, arguments)


@user32.export(text_variants=True)
def LoadString(
    memory: Memory,
    locales: characters.Locales,
    thread: Thread,
    resources: Resources,
    identifier: UINT,
    buffer: TextBuffer,
) -> int:
    if not buffer.address:
        raise WinError(Error.INVALID_PARAMETER)
    buffer.write("")
    block, index = divmod(identifier & 0xFFFF, 16)
    try:
        address = resources.find(RT_STRING, block + 1, locales.of_thread(thread).lcid).address
    except WinError:
        address = resources.find(RT_STRING, block + 1).address
    for _ in range(index):
        address += 2 + 2 * memory.u16(address)
    length = memory.u16(address)
    if buffer.charset.wide and not buffer.capacity:  # it gets the resource's own, unterminated text
        memory.set_u32(buffer.address, address + 2)
        return length
    return buffer.write(buffer.charset.variant(wide=True).read(memory, address + 2, length))
