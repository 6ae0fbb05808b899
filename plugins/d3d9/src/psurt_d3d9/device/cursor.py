"""The cursor that a device draws over its frames."""

import attrs

from psurt_d3d9.model.images import Level
from psurt_user32.api import Window


@attrs.define
class Cursor:
    picture: Level | None = None
    hot_spot: tuple[int, int] = (0, 0)
    #: On the screen.
    position: tuple[int, int] = (0, 0)
    shown: bool = False

    def placed(self, window: Window) -> tuple[Level, int, int] | None:
        if not self.picture or not self.shown:
            return None
        x, y = window.to_screen(*self.hot_spot)
        return self.picture, self.position[0] - x, self.position[1] - y
