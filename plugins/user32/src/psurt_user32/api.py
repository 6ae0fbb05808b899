"""Windows, for other plugins. Importing this loads no SDL."""

from psurt_user32.constants import MONITOR
from psurt_user32.model.desktop import Desktop
from psurt_user32.model.window import Window

__all__ = ["MONITOR", "Desktop", "Window"]
