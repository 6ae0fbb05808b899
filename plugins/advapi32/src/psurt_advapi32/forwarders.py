"""What Windows 7's kernel32 exports too, and linkers therefore take from there. Every process imports this."""

from psurt.sdk import Dll

kernel32 = Dll("kernel32")

_WITH_FORMS = (
    "CreateKeyEx DeleteKeyEx DeleteTree DeleteValue EnumKeyEx EnumValue GetValue OpenKeyEx QueryInfoKey "
    "QueryValueEx SetValueEx"
)
_OTHERS = "OpenProcessToken OpenThreadToken SetThreadToken RegCloseKey RegFlushKey RegNotifyChangeKeyValue"
for _name in (*(f"Reg{name}{form}" for name in _WITH_FORMS.split() for form in "AW"), *_OTHERS.split()):
    kernel32.forward(_name, "advapi32." + _name)
