"""The `[fonts]` section of a profile."""

from pathlib import Path

from psurt.sdk import Option

FONT_FOLDERS = Option[tuple[Path, ...]]("folders", (), "More folders to look for fonts in.", Path, section="fonts")
