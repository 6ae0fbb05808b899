"""Makes the `psurt` distribution depend on the core and on every plugin in this tree.

No `psurt-*` name exists on a public index, so no install may look one up there. From a checkout or
a git URL each dependency is therefore a path. `make dist` sets PSURT_PIN_VERSIONS, since its wheels
must work with the checkout gone.
"""

import os
import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class WorkspaceDependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        root = Path(self.root).resolve()
        metadata["dependencies"] = []
        for file in (root / "core/pyproject.toml", *sorted(root.glob("plugins/*/pyproject.toml"))):
            project = tomllib.loads(file.read_text(encoding="utf-8"))["project"]
            source = f"=={project['version']}" if os.environ.get("PSURT_PIN_VERSIONS") else f" @ {file.parent.as_uri()}"
            metadata["dependencies"].append(project["name"] + source)
