"""Drawing on the console: colours, the cursor, and cells."""

import itertools
import struct
from collections.abc import Iterable

from psurt.sdk import (
    DWORD,
    INVALID_HANDLE_VALUE,
    SHORT,
    WORD,
    ByValue,
    Charset,
    Error,
    Pointer,
    Private,
    Process,
    Ptr,
    Struct,
    WinError,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.files.console import Console, ConsoleOutput
from psurt_kernel32.files.screen import Cell, Point

_TEXT_MODE_BUFFER = 1


class COORD(Struct):
    X: SHORT
    Y: SHORT


class SMALL_RECT(Struct):
    Left: SHORT
    Top: SHORT
    Right: SHORT
    Bottom: SHORT


class CONSOLE_SCREEN_BUFFER_INFO(Struct):
    dwSize: COORD
    dwCursorPosition: COORD
    wAttributes: WORD
    srWindow: SMALL_RECT
    dwMaximumWindowSize: COORD


class CONSOLE_CURSOR_INFO(Struct):
    dwSize: DWORD
    bVisible: bool


class CHAR_INFO(Struct):
    Char: WORD
    Attributes: WORD


def _whole(file: ConsoleOutput) -> SMALL_RECT:
    return SMALL_RECT(0, 0, file.screen.width - 1, file.screen.height - 1)


def _clipped(area: SMALL_RECT, limit: SMALL_RECT) -> SMALL_RECT:
    corner = max(area.Left, limit.Left), max(area.Top, limit.Top)
    return SMALL_RECT(*corner, min(area.Right, limit.Right), min(area.Bottom, limit.Bottom))


def _points(area: SMALL_RECT) -> list[Point]:
    return [(x, y) for y in range(area.Top, area.Bottom + 1) for x in range(area.Left, area.Right + 1)]


def _run(file: ConsoleOutput, start: COORD, length: int) -> list[Point]:
    if (start.X, start.Y) not in file.screen:
        raise WinError(Error.INVALID_PARAMETER)
    return list(file.screen.run((start.X, start.Y), length))


def _stored(file: ConsoleOutput, charset: Charset) -> Charset:
    return charset if charset.wide else file.console.charset(file.process, "output")


def _cell(file: ConsoleOutput, charset: Charset, info: CHAR_INFO) -> Cell:
    return _stored(file, charset).decode(info.Char.to_bytes(2, "little")[: charset.unit]), info.Attributes


def _paint_characters(file: ConsoleOutput, points: list[Point], characters: Iterable[str]) -> int:
    cells = [((x, y), (each, file.screen.rows[y][x][1])) for (x, y), each in zip(points, characters, strict=False)]
    file.show(file.screen.paint(cells))
    return len(cells)


def _paint_attributes(file: ConsoleOutput, points: list[Point], attributes: Iterable[int]) -> int:
    cells = [((x, y), (file.screen.rows[y][x][0], each)) for (x, y), each in zip(points, attributes, strict=False)]
    file.show(file.screen.paint(cells))
    return len(cells)


@kernel32.export(fails=INVALID_HANDLE_VALUE)
def CreateConsoleScreenBuffer(
    process: Process, console: Console, access: DWORD, share: DWORD, security: Pointer, kind: DWORD, data: Pointer
) -> ConsoleOutput:
    if kind != _TEXT_MODE_BUFFER or data:
        raise WinError(Error.INVALID_PARAMETER)
    screen = console.new_screen()
    screen.move(0, 0)
    return ConsoleOutput(process, screen)


@kernel32.export()
def SetConsoleActiveScreenBuffer(file: ConsoleOutput) -> None:
    file.console.activate(file.screen)


@kernel32.export()
def GetConsoleScreenBufferInfo(file: ConsoleOutput, information: Ptr[CONSOLE_SCREEN_BUFFER_INFO]) -> None:
    screen = file.screen
    size = COORD(screen.width, screen.height)
    information.write(
        CONSOLE_SCREEN_BUFFER_INFO(size, COORD(screen.x, screen.y), screen.attributes, _whole(file), size)
    )


@kernel32.export()
def GetLargestConsoleWindowSize(file: ConsoleOutput) -> ByValue[COORD]:
    return COORD(file.screen.width, file.screen.height)


@kernel32.export()
def SetConsoleScreenBufferSize(file: ConsoleOutput, size: ByValue[COORD]) -> None:
    """The terminal's size is the player's to change."""
    if size != GetLargestConsoleWindowSize(file):
        raise WinError(Error.INVALID_PARAMETER)


@kernel32.export()
def SetConsoleWindowInfo(file: ConsoleOutput, absolute: bool, window: SMALL_RECT) -> None:
    if window != (_whole(file) if absolute else SMALL_RECT()):
        raise WinError(Error.INVALID_PARAMETER)


@kernel32.export()
def SetConsoleTextAttribute(file: ConsoleOutput, attributes: WORD) -> None:
    file.show(file.screen.set_attributes(attributes))


@kernel32.export()
def SetConsoleCursorPosition(file: ConsoleOutput, position: ByValue[COORD]) -> None:
    file.show(file.screen.move(*_run(file, position, 1)[0]))


@kernel32.export()
def GetConsoleCursorInfo(file: ConsoleOutput, cursor: Ptr[CONSOLE_CURSOR_INFO]) -> None:
    cursor.write(CONSOLE_CURSOR_INFO(file.screen.cursor_size, file.screen.cursor_visible))


@kernel32.export()
def SetConsoleCursorInfo(file: ConsoleOutput, cursor: CONSOLE_CURSOR_INFO) -> None:
    if not 1 <= cursor.dwSize <= 100:
        raise WinError(Error.INVALID_PARAMETER)
    file.screen.cursor_size, file.screen.cursor_visible = cursor.dwSize, bool(cursor.bVisible)
    file.show("\x1b[?25h" if cursor.bVisible else "\x1b[?25l")


@kernel32.export(text_variants=True)
def FillConsoleOutputCharacter(
    file: ConsoleOutput,
    charset: Charset,
    character: Private[WORD],
    length: DWORD,
    start: ByValue[COORD],
    count: Ptr[DWORD],
) -> None:
    text = _cell(file, charset, CHAR_INFO(character, 0))[0]
    count.write(_paint_characters(file, _run(file, start, length), itertools.repeat(text)))


@kernel32.export()
def FillConsoleOutputAttribute(
    file: ConsoleOutput, attributes: WORD, length: DWORD, start: ByValue[COORD], count: Ptr[DWORD]
) -> None:
    count.write(_paint_attributes(file, _run(file, start, length), itertools.repeat(attributes)))


@kernel32.export(text_variants=True)
def WriteConsoleOutputCharacter(
    file: ConsoleOutput, charset: Charset, address: Pointer, length: DWORD, start: ByValue[COORD], count: Ptr[DWORD]
) -> None:
    points = _run(file, start, length)
    count.write(_paint_characters(file, points, _stored(file, charset).read(file.process.memory, address, len(points))))


@kernel32.export()
def WriteConsoleOutputAttribute(
    file: ConsoleOutput, attributes: Ptr[WORD], length: DWORD, start: ByValue[COORD], count: Ptr[DWORD]
) -> None:
    points = _run(file, start, length)
    count.write(_paint_attributes(file, points, attributes.read_array(len(points))))


@kernel32.export(text_variants=True)
def ReadConsoleOutputCharacter(
    file: ConsoleOutput, charset: Charset, address: Pointer, length: DWORD, start: ByValue[COORD], count: Ptr[DWORD]
) -> None:
    text = "".join(file.screen.rows[y][x][0] for x, y in _run(file, start, length))
    data = _stored(file, charset).encode(text)[: length * charset.unit]
    file.process.memory.write(address, data)
    count.write(len(data) // charset.unit)


@kernel32.export()
def ReadConsoleOutputAttribute(
    file: ConsoleOutput, address: Pointer, length: DWORD, start: ByValue[COORD], count: Ptr[DWORD]
) -> None:
    attributes = [file.screen.rows[y][x][1] for x, y in _run(file, start, length)]
    file.process.memory.write(address, struct.pack(f"<{len(attributes)}H", *attributes))
    count.write(len(attributes))


def _pair(
    file: ConsoleOutput, cells: Ptr[CHAR_INFO], size: COORD, corner: COORD, region: Ptr[SMALL_RECT]
) -> list[tuple[Point, Ptr[CHAR_INFO]]]:
    """Each point of the region that both the screen and the guest's array have, with its place in the array."""
    asked = region.read()
    left, top = asked.Left - corner.X, asked.Top - corner.Y
    area = _clipped(_clipped(asked, _whole(file)), SMALL_RECT(left, top, left + size.X - 1, top + size.Y - 1))
    region.write(area)
    return [((x, y), cells[(y - top) * size.X + x - left]) for x, y in _points(area)]


@kernel32.export(text_variants=True)
def WriteConsoleOutput(
    file: ConsoleOutput,
    charset: Charset,
    cells: Ptr[CHAR_INFO],
    size: ByValue[COORD],
    corner: ByValue[COORD],
    region: Ptr[SMALL_RECT],
) -> None:
    pairs = _pair(file, cells, size, corner, region)
    file.show(file.screen.paint([(point, _cell(file, charset, place.read())) for point, place in pairs]))


@kernel32.export(text_variants=True)
def ReadConsoleOutput(
    file: ConsoleOutput,
    charset: Charset,
    cells: Ptr[CHAR_INFO],
    size: ByValue[COORD],
    corner: ByValue[COORD],
    region: Ptr[SMALL_RECT],
) -> None:
    for (x, y), place in _pair(file, cells, size, corner, region):
        character, attributes = file.screen.rows[y][x]
        place.write(CHAR_INFO(int.from_bytes(_stored(file, charset).encode(character)[:2], "little"), attributes))


@kernel32.export(text_variants=True)
def ScrollConsoleScreenBuffer(
    file: ConsoleOutput,
    charset: Charset,
    area: SMALL_RECT,
    clip: SMALL_RECT | None,
    to: ByValue[COORD],
    fill: CHAR_INFO,
) -> None:
    source, allowed = _points(_clipped(area, _whole(file))), _points(_clipped(clip or _whole(file), _whole(file)))
    cells = dict.fromkeys(source, _cell(file, charset, fill))
    cells |= {(x + to.X - area.Left, y + to.Y - area.Top): file.screen.rows[y][x] for x, y in source}
    file.show(file.screen.paint([(point, cells[point]) for point in allowed if point in cells]))
