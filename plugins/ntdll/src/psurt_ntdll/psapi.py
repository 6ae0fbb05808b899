"""psapi.dll, whose functions have lived in kernel32 since Windows 7."""

from psurt.sdk import Dll

psapi = Dll("psapi")

_PLAIN = """EmptyWorkingSet EnumProcesses EnumProcessModules EnumProcessModulesEx GetModuleInformation
    GetPerformanceInfo GetProcessMemoryInfo""".split()
_WITH_TEXT = "GetMappedFileName GetModuleBaseName GetModuleFileNameEx GetProcessImageFileName".split()

for _name in (*_PLAIN, *(stem + form for stem in _WITH_TEXT for form in "AW")):
    psapi.forward(_name, f"kernel32.K32{_name}")
