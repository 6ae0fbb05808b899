"""Turns a folder of C and assembly into the file that `Dll.guest_code` loads."""

import base64
import hashlib
import json
import re
import struct
import tempfile
import textwrap
from pathlib import Path
from typing import Any

from psurt.calls.guest_code import CODE, DATA, FILE_NAME, FORMAT, PADDING
from psurt.errors import PsurtError
from psurt.memory.flat import align_up
from psurt.toolchain import coff
from psurt.toolchain.mingw import INCLUDE, run_tool

# Windows callers align the stack to four bytes only. The rest keeps the compiler from calling
# library functions of its own accord, since none are linked.
_FLAGS = """-O2 -std=gnu11 -march=i686 -mtune=generic -mincoming-stack-boundary=2 -mpreferred-stack-boundary=2
    -ffunction-sections -fno-builtin -fno-common -fno-ident -fno-asynchronous-unwind-tables -mno-stack-arg-probe
    -fno-stack-protector -fno-tree-loop-distribute-patterns -fno-strict-aliasing -fno-delete-null-pointer-checks
    -Wall -Werror -Wno-attributes""".split()
_DEFINITION = re.compile(r":NF \*/ extern (?P<result>[^(]*?)(?P<name>\w+) \(.*; /\* \((?P<names>.*?)\)(?P<types>.*)\*/")
_EIGHT_BYTES = re.compile(r"\b(double|long long|U?LONGLONG|DWORDLONG|U?INT64|U?LONG64|DWORD64|u?int64_t)\b")


def fingerprint(folder: Path) -> str:
    digest = hashlib.sha256(" ".join(_FLAGS).encode())
    for source in (*sorted(folder.glob("*.[chS]")), INCLUDE / "psurt_guest.h"):
        digest.update(source.name.encode() + b"\0" + source.read_bytes())
    return digest.hexdigest()


def is_fresh(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / FILE_NAME).read_bytes())["fingerprint"] == fingerprint(folder))
    except (OSError, ValueError, KeyError):
        return False


def build(folder: Path) -> Path:
    sources = sorted(folder.glob("*.[cS]"))
    if not sources:
        raise PsurtError(f"{folder} holds no .c or .S file. Name the folder of a plugin's guest code.")
    objects, declarations = [], ""
    with tempfile.TemporaryDirectory() as scratch:
        compiled, listing = Path(scratch, "compiled.o"), Path(scratch, "declarations")
        for source in sources:
            listing.write_text("")
            run_tool("gcc", *_FLAGS, "-I", INCLUDE, "-aux-info", listing, "-c", source, "-o", compiled)
            objects.append(coff.read_object(compiled.read_bytes()))
            declarations += listing.read_text()
    linked, popped = _link(objects)
    linked["prototypes"] = _prototypes(declarations, linked["exports"], popped)
    stored = {"format": FORMAT, "fingerprint": fingerprint(folder), **linked}
    pending = folder / (FILE_NAME + ".new")
    pending.write_text("{\n" + ",\n".join(f'"{key}": {_rows(value)}' for key, value in stored.items()) + "\n}\n")
    return pending.replace(folder / FILE_NAME)


def _rows(value: Any) -> str:
    if isinstance(value, dict):
        return "{\n" + ",\n".join(f"{json.dumps(key)}: {json.dumps(item)}" for key, item in value.items()) + "\n}"
    return "[\n" + ",\n".join(map(json.dumps, value)) + "\n]" if isinstance(value, list) else json.dumps(value)


def _plain(symbol: str) -> str:
    """`_Sleep@4` is `Sleep`, and `__imp__Sleep@4`, a pointer to it, is `*Sleep`."""
    if symbol.startswith("__imp_"):
        return "*" + _plain(symbol.removeprefix("__imp_"))
    return symbol[symbol[0] in "_@" :].partition("@")[0]


def _link(objects: list[tuple[list[coff.Section], list[coff.Symbol]]]) -> tuple[dict[str, Any], dict[str, int]]:
    """The joined objects, and the argument sizes in the names of stdcall functions."""
    blobs = {CODE: bytearray(), DATA: bytearray()}
    places: dict[tuple[int, int], tuple[str, int]] = {}
    exports: list[str] = []
    padded: list[str] = []
    sections = [(key, number, each) for key, (own, _) in enumerate(objects) for number, each in enumerate(own, 1)]
    for key, number, section in sorted(sections, key=lambda entry: entry[2].data is None):
        if section.name == ".drectve":
            names = re.findall(r'-export:"?([^\s",\0]+)', (section.data or b"").decode())
            exports += [name.lstrip("@").partition("@")[0] for name in names]
            continue
        kind = DATA if section.writable else CODE
        if section.name.startswith(".text$"):
            own = objects[key][1]
            starts = [_plain(each.name) for each in own if each.external and (each.section, each.value) == (number, 0)]
            blobs[kind] += bytes(PADDING * bool(starts))
            padded += starts[:1]
        blobs[kind] += bytes(align_up(len(blobs[kind]), section.alignment) - len(blobs[kind]))
        places[key, number] = (kind, len(blobs[kind]))
        blobs[kind] += section.data or bytes(section.size)

    def place(key: int, symbol: coff.Symbol) -> tuple[str, int]:
        kind, start = places[key, symbol.section]
        return kind, start + symbol.value

    symbols: dict[str, tuple[str, int]] = {}
    popped: dict[str, int] = {}
    for key, (_, own) in enumerate(objects):
        for symbol in own:
            if symbol.external and symbol.section > 0:
                if symbols.setdefault(_plain(symbol.name), place(key, symbol)) != place(key, symbol):
                    raise PsurtError(f"{_plain(symbol.name)} is defined twice. Make one of them static.")
                if "@" in symbol.name:
                    popped[_plain(symbol.name)] = int(symbol.name.rpartition("@")[2])

    relocations, end = [], 0
    for key, number, section in sections:
        for offset, symbol, relative in section.relocations:
            kind, start = places[key, number]
            name = _plain(symbol.name)
            target, addend = place(key, symbol) if symbol.section > 0 else symbols.get(name, (name, 0))
            value = struct.unpack_from("<I", blobs[kind], start + offset)[0] + addend
            struct.pack_into("<I", blobs[kind], start + offset, value & 0xFFFF_FFFF)
            relocations.append((kind, start + offset, relative, target))
            end = max(end, start + offset + 4 if kind == DATA else 0)

    data = blobs[DATA][: max(end, len(blobs[DATA].rstrip(b"\0")))]
    return {
        "code": textwrap.wrap(base64.b64encode(blobs[CODE]).decode(), 116),
        "data": textwrap.wrap(base64.b64encode(data).decode(), 116),
        "zeroed": len(blobs[DATA]) - len(data),
        "symbols": dict(sorted(symbols.items())),
        "exports": sorted(exports),
        "padded": sorted(padded),
        "relocations": relocations,
    }, popped


def _prototypes(declarations: str, exports: list[str], popped: dict[str, int]) -> dict[str, Any]:
    """What wrappers and traces need to know, from the compiler's list of function definitions."""
    prototypes = {}
    for match in _DEFINITION.finditer(declarations):
        name, result = match["name"], match["result"]
        if name not in exports or "..." in match[0]:
            continue
        names, declared = re.findall(r"\w+", match["names"]), match["types"].split(";")
        parameters = []
        for parameter, declaration in zip(names, declared, strict=False):
            pointer = "*" in declaration
            parameters.append((parameter, 2 if not pointer and _EIGHT_BYTES.search(declaration) else 1, pointer))
        size = 4 * sum(words for _, words, _ in parameters)
        if popped.get(name, size) != size:
            raise PsurtError(f"cannot tell the size of {name}'s arguments. Pass no structure by value.")
        kind = "real" if re.search(r"\b(float|double)\b", result) else "quad" if _EIGHT_BYTES.search(result) else "word"
        kind = "word" if "*" in result else "nothing" if result.strip().lower() == "void" else kind
        prototypes[name] = (parameters, "stdcall" if name in popped else "cdecl", kind)
    return dict(sorted(prototypes.items()))
