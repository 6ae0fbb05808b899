"""Windows and input contexts, for other plugins. Importing this loads no SDL."""

from psurt_user32.constants import MONITOR
from psurt_user32.model.composition import Composer, InputContext
from psurt_user32.model.desktop import Desktop
from psurt_user32.model.sending import send
from psurt_user32.model.window import Window

__all__ = ["MONITOR", "Composer", "Desktop", "InputContext", "Window", "send"]
