"""Each function gives the folder of one package's unpacked files."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs

CACHE = platformdirs.user_cache_path("psurt-corpus")


def unpacked(name: str, sha256: str | None, *download: str) -> Path:
    target = CACHE / name
    if target.exists():
        return target
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        done = subprocess.run(download, cwd=scratch, capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"cannot download {name}:\n{done.stderr}"
        (archive,) = Path(scratch).iterdir()
        assert sha256 in (None, hashlib.sha256(archive.read_bytes()).hexdigest()), f"{name} is not the expected file"
        files = Path(scratch, "files")
        if archive.suffix == ".deb":
            subprocess.run(["dpkg", "-x", archive, files], check=True)
        else:
            shutil.unpack_archive(archive, files, "zip" if archive.suffix == ".whl" else "gztar")
        try:
            files.rename(target)
        except OSError:  # another test process was quicker
            assert target.exists()
    return target


def deb(name: str) -> Path:
    return unpacked(name, None, "apt-get", "download", "-qq", name)


def wheel(requirement: str, sha256: str, *flags: str) -> Path:
    pip = (sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary=:all:", "--platform", "win32")
    return unpacked(requirement, sha256, *pip, *(flags or ("--python-version", "3.8")), requirement)


def seven_zip() -> Path:
    sha256 = "04f9738ee00be8be53f5d06254a9e6e4b5117b17f8b74058477d870e62764a7d"
    return unpacked("7zip-bin", sha256, "npm", "pack", "--silent", "7zip-bin@5.2.0") / "package/win/ia32"


def panda_2010() -> Path:
    sha256 = "6898b74c8dbb45adf3f638e0c6cf274ccbbfc26b0331d3daec69eec20f9f0c93"
    return wheel("panda3d==1.9.4", sha256, "--python-version", "2.7", "--abi", "cp27m")


def panda_2015() -> Path:
    return wheel("panda3d==1.10.16", "607e758c1f034462e500fe12763ce1c3ca59595cb17f324e793c1a5177c77053")


def pygame() -> Path:
    return wheel("pygame==2.6.1", "7bffdd3eaf394d9645331d1c3a5df9d782ebcc3c5a78f3b657c7879a828dd111")


def sdl2() -> Path:
    sha256 = "881e2362fbe5c8d7129fa66f690380bbd0240d9d2cb1bc5612856be1e58e9261"
    return wheel("pysdl2-dll==2.32.10", sha256) / "sdl2dll/dll"


def ninja() -> Path:
    sha256 = "5b973b1ce7075e9091db290adbbf93ba9066a94f97c369d0ff631251c633e81b"
    return wheel("ninja==1.10.2.4", sha256) / "ninja/data/bin"
