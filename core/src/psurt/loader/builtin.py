"""Builds a plugin's DLL in guest memory: stubs, guest code, data, vtables and an export table."""

import struct
from functools import partial
from typing import TYPE_CHECKING

from psurt.calls import stubs
from psurt.calls.com import slots_of
from psurt.calls.dll import Alias, Data, Forward, Function, GuestSymbol
from psurt.calls.gate import Site
from psurt.calls.guest_code import CODE, DATA, PADDING, GuestCode, Prototype
from psurt.calls.handlers import Handler, build_handler
from psurt.calls.signature import Parameter, Result, Signature, signature_of
from psurt.calls.wrapping import Wrapper, guest_handler, wrap
from psurt.errors import PsurtError
from psurt.files import folders
from psurt.files.paths import GuestPath
from psurt.loader import pe, synthetic
from psurt.loader.module import Module
from psurt.memory.flat import PAGE, align_up
from psurt.memory.space import Protection, RegionKind
from psurt.plugins.catalog import MergedDll

if TYPE_CHECKING:
    from psurt.process import Process

_CONTENTS = {".text": 0x20 | pe.SECTION_EXECUTE, ".data": 0x40 | pe.SECTION_WRITE, ".rdata": 0x40}
_PROTECTIONS = {".text": Protection.EXECUTE_READ, ".data": Protection.READWRITE, ".rdata": Protection.READONLY}


def _prototype_signature(prototype: Prototype) -> Signature:
    # Nothing says what a C function's numbers mean, so a trace shows only its pointers.
    parameters = {
        name: Parameter("Q" if words == 2 else "I", shown="address" if pointer else "private")
        for name, words, pointer in prototype.parameters
    }
    size = sum(parameter.size for parameter in parameters.values())
    return Signature(parameters, Result(prototype.result, private=True), size, variadic=False)


class ImageBuilder:
    def __init__(self, process: "Process", dll: MergedDll, dependencies: list[Module]) -> None:
        self._process = process
        self._dll = dll
        self._codes = [code for part in dll.parts for code in part.guest_codes]
        self._classes = {cls: slots_of(cls) for part in dll.parts for cls in part.classes}
        self._internals = {name: function for part in dll.parts for name, function in part.internals.items()}
        self._bases: dict[GuestCode, dict[str, int]] = {}
        self._padded: set[int] = set()
        self._guest_stubs: dict[int, bytearray] = {}
        self._host_entries: dict[str, tuple[str, Function]] = {}
        self._direct: dict[str, int] = {}  # exports that this runtime's guest code may call without their stub

        methods = sum(map(len, self._classes.values()))
        stub_count = len(dll.exports) + methods + sum(len(code.relocations) for code in self._codes)
        variables = sum(len(export.initial) + 16 for export in dll.exports.values() if isinstance(export, Data))
        blank = {name: export.target if isinstance(export, Forward) else 0 for name, export in dll.exports.items()}
        sizes = {
            ".text": stub_count * stubs.STUB_SIZE + sum(len(code.code) + 64 for code in self._codes) + 64,
            ".data": 8 * stub_count + variables + sum(len(code.data) + code.zeroed + 64 for code in self._codes) + 64,
            ".rdata": 4 * methods + len(synthetic.export_table(0, dll.file_name, blank, dll.ordinals)) + 16,
        }
        self._sections: dict[str, tuple[int, int]] = {}
        size = PAGE
        for name, length in sizes.items():
            self._sections[name] = (size, align_up(length, PAGE))
            size += align_up(length, PAGE)
        base = process.space.allocate(size, top_down=True, kind=RegionKind.IMAGE)
        self._next = {name: base + offset for name, (offset, _) in self._sections.items()}
        path = GuestPath.parse(folders.SYSTEM) / dll.file_name
        self._module = Module(process.memory, path, base, size, parts=dll.parts, dependencies=dependencies, pinned=True)

    def build(self) -> Module:
        module, dll = self._module, self._dll
        self._place_guest_code()
        targets: dict[str, int | str] = {}
        for name, export in dll.exports.items():
            if isinstance(export, Function):
                targets[name] = self._function(name, export, "export")
                self._host_entries[name] = (name, export)
            elif isinstance(export, GuestSymbol):
                targets[name] = self._guest_export(name, export)
            elif isinstance(export, Data):
                targets[name] = module.symbols[name] = self._put(".data", export.initial, 16)
            elif isinstance(export, Forward):
                targets[name] = export.target
        targets |= {name: targets[export.target] for name, export in dll.exports.items() if isinstance(export, Alias)}
        self._host_entries |= {name: (name, function) for name, function in self._internals.items()}
        self._build_vtables()

        at = self._take(".rdata", 0, 4)
        offsets = {name: to if isinstance(to, str) else to - module.base for name, to in targets.items()}
        table = synthetic.export_table(at - module.base, dll.file_name, offsets, dll.ordinals)
        module.directories[pe.EXPORTS] = (self._put(".rdata", table, 4), len(table))
        module.direct_calls = self._direct
        self._link_guest_code()

        sections = [(name, *place, _CONTENTS[name] | pe.SECTION_READ) for name, place in self._sections.items()]
        self._write(module.base, synthetic.headers(module.base, module.size, sections, (at - module.base, len(table))))
        self._process.space.protect(module.base, PAGE, Protection.READONLY)
        for name, (offset, length) in self._sections.items():
            self._process.space.protect(module.base + offset, length, _PROTECTIONS[name])
        return module

    def _take(self, section: str, size: int, alignment: int) -> int:
        address = align_up(self._next[section], alignment)
        self._next[section] = address + size
        return address

    def _write(self, address: int, data: bytes | bytearray) -> None:
        self._process.memory.raw[address : address + len(data)] = data

    def _put(self, section: str, data: bytes, alignment: int) -> int:
        address = self._take(section, len(data), alignment)
        self._write(address, data)
        return address

    def _site(self, name: str, kind: str, slot: int = 0) -> Site:
        slot = slot or self._put(".text", b"\xcc" * stubs.STUB_SIZE, 16)
        site = Site(self._dll.name, name, kind, self._take(".data", 4, 4), slot + stubs.STUB_OFFSET)
        self._process.gate.sites.append(site)
        return site

    def _wrappers(self, name: str, kind: str) -> list[Wrapper]:
        return [] if kind == "internal" else self._process.run.plugins.wrappers(self._process, self._dll.name, name)

    def _guest_site(self, name: str, kind: str, target: int) -> Site:
        site = self._site(name, kind, target - PADDING if target in self._padded else 0)
        self._padded.discard(target)
        self._guest_stubs[site.address] = stubs.guest_stub(site.address, site.counter, target)
        return site

    def _emit_host_stub(self, site: Site, signature: Signature, calling: str) -> None:
        site.signature = signature
        port = self._process.gate.open_port(site)
        popped = 0 if calling == "cdecl" else signature.size
        code, site.resume = stubs.host_stub(
            site.address, site.counter, port, popped, signature.result.kind, calling == "thiscall"
        )
        self._write(site.address, code)

    def _function(self, name: str, function: Function, kind: str) -> int:
        process, wrappers = self._process, self._wrappers(name, kind)
        if function.fast_path and kind != "internal" and not wrappers:
            return self._guest_site(name, kind, self._symbol(function.fast_path)).address
        site = self._site(name, kind)
        site.function = function
        signature = signature_of(function.body, function.this)

        def build() -> Handler:
            handler = build_handler(process, function, signature)
            return wrap(process, site, handler, wrappers) if wrappers else handler

        site.build = build
        self._emit_host_stub(site, signature, "cdecl" if signature.variadic else function.calling)
        return site.address

    def _guest_export(self, name: str, export: GuestSymbol) -> int:
        section, offset = export.code.symbols[export.name]
        target = self._bases[export.code][section] + offset
        if section == DATA:
            return target
        prototype = export.code.prototypes.get(export.name)
        if prototype and (wrappers := self._wrappers(name, "export")):
            site, signature = self._site(name, "export"), _prototype_signature(prototype)
            site.build = partial(wrap, self._process, site, guest_handler(self._process, target, signature), wrappers)
            self._emit_host_stub(site, signature, prototype.calling)
        else:
            self._direct[name] = target
            site = self._guest_site(name, "export", target)
        return site.address

    def _build_vtables(self) -> None:
        for cls, slots in self._classes.items():
            addresses = []
            for method, function in slots.items():
                name = f"{cls.interface.name}::{method}"
                if function:
                    addresses.append(self._function(name, function, "method"))
                    self._host_entries[f"{cls.__name__}_{method}"] = (name, function)
                else:
                    addresses.append(self._process.modules.missing.unwritten_method(self._dll.name, name))
            self._process.modules.vtables[cls] = self._put(".rdata", struct.pack(f"<{len(slots)}I", *addresses), 4)

    def _place_guest_code(self) -> None:
        for code in self._codes:
            self._bases[code] = bases = {
                CODE: self._take(".text", len(code.code), 64),
                DATA: self._take(".data", len(code.data) + code.zeroed, 64),
            }
            self._module.symbols |= {name: bases[section] + at for name, (section, at) in code.symbols.items()}
            self._padded.update(self._module.symbols[name] for name in code.padded)

    def _link_guest_code(self) -> None:
        for code, bases in self._bases.items():
            for section, data in zip((CODE, DATA), code.link(bases, self._resolve), strict=True):
                self._write(bases[section], data)
        for address, stub in self._guest_stubs.items():
            self._write(address, stub)

    def _symbol(self, name: str) -> int:
        if name not in self._module.symbols:
            raise PsurtError(f"the {self._dll.name} plugin's guest code has no function {name}. Tell its author.")
        return self._module.symbols[name]

    def _resolve(self, name: str) -> int:
        """What a name that guest code does not define stands for."""
        if name.startswith("*"):
            return self._put(".data", struct.pack("<I", self._resolve(name[1:])), 4)
        if name.startswith("host_") and name[5:] in self._host_entries:
            return self._function(*self._host_entries[name[5:]], "internal")
        for module in (self._module, *self._module.dependencies):
            if address := module.direct_calls.get(name) or self._process.modules.export(module, name):
                return address
        return self._symbol(name)
