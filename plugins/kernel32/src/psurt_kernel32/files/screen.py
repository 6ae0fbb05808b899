"""A console's screen buffer: a grid the size of the terminal, and the escape sequences that show changes to it."""

import re
from collections.abc import Iterable, Iterator

#: A character and its attributes.
Cell = tuple[str, int]
Point = tuple[int, int]
PLAIN = 0x07
_BLANK = " ", PLAIN
_INTENSE, _REVERSE, _UNDERSCORE = 0x8, 0x4000, 0x8000
_PIECES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|.", re.DOTALL)
_TAB = 8


def colours(attributes: int) -> str:
    """Grey on black stands for the terminal's own colours. Windows' red and blue bits are the other way round."""
    codes = ["0"]
    for nibble, default, base in ((attributes & 15, PLAIN, 30), (attributes >> 4 & 15, 0, 40)):
        if nibble != default:
            codes.append(str(base + 60 * bool(nibble & _INTENSE) + (nibble >> 2 & 1 | nibble & 2 | nibble << 2 & 4)))
    codes += ["7"] * bool(attributes & _REVERSE) + ["4"] * bool(attributes & _UNDERSCORE)
    return f"\x1b[{';'.join(codes)}m"


class Screen:
    """Each change returns what to send to the terminal.

    Where the terminal's cursor starts is not known. It is taken to be the last row, and is only ever moved
    by a number of rows, so that a program's status line is right wherever it is.
    """

    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self.rows = [[_BLANK] * width for _ in range(height)]
        self.x, self.y = 0, height - 1
        self.attributes = PLAIN
        self.cursor_size, self.cursor_visible = 25, True
        self.mode = 3  # processed, and wrapping at the end of a line

    def __contains__(self, point: Point) -> bool:
        return 0 <= point[0] < self.width and 0 <= point[1] < self.height

    def write(self, text: str) -> str:
        for piece in _PIECES.findall(text[-2 * self.width * self.height :]):
            if piece == "\n":
                self._next_line()
            elif piece in "\r\b\t":
                tab_stop = min(self.x // _TAB * _TAB + _TAB, self.width - 1)
                self.x = {"\r": 0, "\b": max(self.x - 1, 0), "\t": tab_stop}[piece]
            elif piece >= " ":
                self.rows[self.y][self.x] = piece, self.attributes
                self.x += 1
                if self.x == self.width:
                    self._next_line()
        return text

    def set_attributes(self, attributes: int) -> str:
        self.attributes = attributes
        return colours(attributes)

    def move(self, x: int, y: int) -> str:
        rows, (self.x, self.y) = y - self.y, (x, y)
        return (f"\x1b[{abs(rows)}{'A' if rows < 0 else 'B'}" if rows else "") + f"\x1b[{x + 1}G"

    def run(self, start: Point, length: int) -> Iterator[Point]:
        """That many cells, row after row, or as many as there are."""
        first = start[1] * self.width + start[0]
        return (
            (at % self.width, at // self.width) for at in range(first, min(first + length, self.width * self.height))
        )

    def paint(self, cells: Iterable[tuple[Point, Cell]]) -> str:
        """Changes cells and leaves the cursor where it was."""
        home, shown, output = (self.x, self.y), self.attributes, []
        for (x, y), (character, attributes) in cells:
            if (x, y) in self:
                self.rows[y][x] = character, attributes
                output.append(self.move(x, y) if (x, y) != (self.x, self.y) else "")
                output.append((colours(attributes) if attributes != shown else "") + max(character, " "))
                self.x, shown = x + 1, attributes
        return "".join(output) + self.move(*home) + colours(self.attributes)

    def repaint(self) -> str:
        """For when the terminal's cursor is at the top left."""
        home, (self.x, self.y) = (self.x, self.y), (0, 0)
        cells = [((x, y), cell) for y, row in enumerate(self.rows) for x, cell in enumerate(row)]
        return self.paint(cells) + self.move(*home)

    def _next_line(self) -> None:
        self.x = 0
        if self.y + 1 < self.height:
            self.y += 1
        else:
            self.rows = [*self.rows[1:], [_BLANK] * self.width]
