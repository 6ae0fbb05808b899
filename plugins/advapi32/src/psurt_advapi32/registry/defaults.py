"""What a new Windows 7 has in the keys that games read."""

from collections.abc import Iterator

from psurt.sdk import PROCESSORS, Run, folders
from psurt_advapi32.identity import DOMAIN, USER
from psurt_advapi32.registry.tree import (
    CURRENT_CONFIG,
    CURRENT_USER,
    MACHINE,
    REG_EXPAND_SZ,
    USERS,
    Change,
    Key,
    Value,
    descend,
)

_Keys = dict[str, dict[str, str | int]]
_WINDOWS = "Software\\Microsoft\\Windows\\CurrentVersion"
_WINDOWS_NT = "SOFTWARE\\Microsoft\\Windows NT\\CurrentVersion"
_CONTROL = "SYSTEM\\CurrentControlSet\\Control"
_START_MENU = "\\Microsoft\\Windows\\Start Menu"
_USER_FOLDERS = {
    "AppData": folders.APP_DATA,
    "Desktop": folders.DESKTOP,
    "Favorites": folders.PROFILE + "\\Favorites",
    "Fonts": folders.FONTS,
    "Local AppData": folders.LOCAL_APP_DATA,
    "My Music": folders.PROFILE + "\\Music",
    "My Pictures": folders.PROFILE + "\\Pictures",
    "My Video": folders.PROFILE + "\\Videos",
    "Personal": folders.DOCUMENTS,
    "Programs": folders.APP_DATA + _START_MENU + "\\Programs",
    "Start Menu": folders.APP_DATA + _START_MENU,
    "Startup": folders.APP_DATA + _START_MENU + "\\Programs\\Startup",
}
_MACHINE: _Keys = {
    "SOFTWARE\\Classes\\CLSID": {},
    "SOFTWARE\\Classes\\Interface": {},
    "SOFTWARE\\Classes\\TypeLib": {},
    "SOFTWARE\\Microsoft\\Cryptography": {},
    "SOFTWARE\\Microsoft\\Direct3D": {},
    "SOFTWARE\\Microsoft\\DirectX": {"Version": "4.09.00.0904"},
    _WINDOWS: {
        "CommonFilesDir": folders.COMMON_FILES,
        "ProgramFilesDir": folders.PROGRAM_FILES,
        "MediaPath": folders.WINDOWS + "\\Media",
    },
    _WINDOWS + "\\App Paths": {},
    _WINDOWS + "\\Run": {},
    _WINDOWS + "\\Uninstall": {},
    _WINDOWS + "\\Explorer\\Shell Folders": {
        "Common AppData": folders.PROGRAM_DATA,
        "Common Desktop": folders.PUBLIC + "\\Desktop",
        "Common Documents": folders.PUBLIC + "\\Documents",
        "Common Programs": folders.PROGRAM_DATA + _START_MENU + "\\Programs",
        "Common Start Menu": folders.PROGRAM_DATA + _START_MENU,
    },
    _WINDOWS_NT: {
        "CSDVersion": "Service Pack 1",
        "CurrentBuild": "7601",
        "CurrentBuildNumber": "7601",
        "CurrentType": "Multiprocessor Free",
        "CurrentVersion": "6.1",
        "EditionID": "Professional",
        "InstallationType": "Client",
        "ProductName": "Windows 7 Professional",
        "RegisteredOrganization": "",
        "RegisteredOwner": USER,
        "SystemRoot": folders.WINDOWS,
    },
    _WINDOWS_NT + "\\Fonts": {},
    _WINDOWS_NT + "\\FontSubstitutes": {},
    _WINDOWS_NT + "\\Time Zones": {},
    _CONTROL + "\\ComputerName\\ActiveComputerName": {"ComputerName": DOMAIN},
    _CONTROL + "\\ComputerName\\ComputerName": {"ComputerName": DOMAIN},
    _CONTROL + "\\MediaProperties\\PrivateProperties\\Joystick\\OEM": {},
    _CONTROL + "\\ProductOptions": {"ProductType": "WinNT"},
    _CONTROL + "\\Session Manager\\Environment": {"OS": "Windows_NT", "Path": f"{folders.SYSTEM};{folders.WINDOWS}"},
    _CONTROL + "\\Windows": {"CSDVersion": 0x100},
    "SYSTEM\\CurrentControlSet\\Services\\Tcpip\\Parameters": {"Hostname": DOMAIN.lower(), "Domain": ""},
}
_USER: _Keys = {
    "Control Panel\\Desktop": {},
    "Control Panel\\Mouse": {"DoubleClickSpeed": "500", "MouseSensitivity": "10", "SwapMouseButtons": "0"},
    "Environment": {"TEMP": folders.TEMP, "TMP": folders.TEMP},
    "Software\\Classes": {},
    _WINDOWS + "\\Explorer\\Shell Folders": {**_USER_FOLDERS},
    _WINDOWS + "\\Internet Settings": {"ProxyEnable": 0},
    _WINDOWS + "\\Run": {},
}
# As the engine describes it through CPUID.
_PROCESSOR: dict[str, str | int] = {
    "Identifier": "x86 Family 6 Model 15 Stepping 11",
    "ProcessorNameString": "Intel(R) Core(TM)2 Duo CPU     T7700  @ 2.40GHz",
    "VendorIdentifier": "GenuineIntel",
    "~MHz": 2400,
}


def _changes(run: Run) -> Iterator[Change]:
    yield Change((*USERS, ".DEFAULT", "Software"))
    yield Change(CURRENT_CONFIG)
    yield Change((*MACHINE, "HARDWARE"), volatile=True)
    system = "HARDWARE\\DESCRIPTION\\System"
    hardware: _Keys = {system: {"Identifier": "AT/AT COMPATIBLE"}, "HARDWARE\\DEVICEMAP": {}}
    hardware |= {f"{system}\\CentralProcessor\\{index}": _PROCESSOR for index in range(run.options[PROCESSORS])}
    for root, keys in ((MACHINE, _MACHINE | hardware), (CURRENT_USER, _USER)):
        for subkey, values in keys.items():
            yield Change(path := (*root, *subkey.split("\\")))
            yield from (Change(path, name, Value.of(content)) for name, content in values.items())
    unexpanded = descend(CURRENT_USER, _WINDOWS + "\\Explorer\\User Shell Folders")
    for name, folder in _USER_FOLDERS.items():
        yield Change(unexpanded, name, Value.of(folder.replace(folders.PROFILE, "%USERPROFILE%"), REG_EXPAND_SZ))


def default_tree(run: Run) -> Key:
    root = Key(())
    for change in _changes(run):
        change.apply(root)
    return root
