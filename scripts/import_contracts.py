"""Writes import-linter's configuration from what each plugin's pyproject.toml declares.

A plugin imports `psurt.sdk`, and the `api` of a plugin that it depends on. The core imports no plugin.
"""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def contract(name: str, source: str, forbidden: list[str], allowed: list[str]) -> str:
    lines = [
        f"[importlinter:contract:{source}]",
        f"name = {name}",
        "type = forbidden",
        "allow_indirect_imports = true",
        "unmatched_ignored_imports_alerting = none",
        f"source_modules = {source}",
        "forbidden_modules =",
        *(f"    {each}" for each in forbidden),
    ]
    exceptions = [f"    {importer} -> {each}" for each in allowed for importer in (source, f"{source}.**")]
    return "\n".join([*lines, *(["ignored_imports =", *exceptions] if exceptions else []), ""])


def main() -> None:
    needs = {}
    for file in sorted(ROOT.glob("plugins/*/pyproject.toml")):
        project = tomllib.loads(file.read_text(encoding="utf-8"))["project"]
        declared = [*project["dependencies"], *sum(project.get("optional-dependencies", {}).values(), [])]  # noqa: RUF017
        needs[project["name"].replace("-", "_")] = re.findall(r"psurt_\w+", " ".join(declared).replace("-", "_"))
    print("[importlinter]\nroot_packages =", *(f"    {each}" for each in ("psurt", *needs)), "", sep="\n")
    print(contract("The core imports no plugin", "psurt", list(needs), []))
    for package, others in needs.items():
        allowed = ["psurt.sdk", *(f"{other}.{module}" for other in others for module in ("api", "api.**"))]
        forbidden = ["psurt", *(other for other in needs if other != package)]
        print(contract(f"{package} imports only the SDK and its dependencies' api", package, forbidden, allowed))


if __name__ == "__main__":
    main()
