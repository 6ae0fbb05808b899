"""Device information sets, which are all empty, and the configuration manager's tree, which has no nodes.

Pads, keyboards and sound devices reach a game through DirectInput, XInput and the sound DLLs instead.
"""

from enum import IntEnum
from uuid import UUID

from psurt.sdk import (
    DWORD,
    GUID,
    HANDLE,
    INVALID_HANDLE_VALUE,
    Dll,
    Error,
    KernelObject,
    Pointer,
    Process,
    Ptr,
    ReturnsCode,
    TextBuffer,
    WinError,
)

setupapi = Dll("setupapi")

DIGCF_ALLCLASSES = 4
ERROR_INVALID_USER_BUFFER, ERROR_NO_ASSOCIATED_CLASS = 1784, 0xE000_0200
ERROR_NO_SUCH_DEVINST, ERROR_NO_SUCH_DEVICE_INTERFACE, ERROR_INVALID_MACHINENAME = 0xE000_020B, 0xE000_0225, 0xE000_0220
_DATA_SIZE = 28  # of SP_DEVINFO_DATA and SP_DEVICE_INTERFACE_DATA alike
_CONFIGRET = ReturnsCode()


class ConfigRet(IntEnum):
    INVALID_POINTER = 0x03
    INVALID_DEVNODE = 0x05
    NO_SUCH_DEVNODE = 0x0D
    BUFFER_SMALL = 0x1A


class DeviceSet(KernelObject):
    def __init__(self, device_class: UUID | None) -> None:
        self.device_class = device_class


@setupapi.export(text_variants=True, fails=INVALID_HANDLE_VALUE)
def SetupDiGetClassDevs(device_class: GUID | None, enumerator: str | None, window: HANDLE, flags: DWORD) -> DeviceSet:
    if device_class is None and not flags & DIGCF_ALLCLASSES:
        raise WinError(Error.INVALID_PARAMETER)
    return DeviceSet(None if flags & DIGCF_ALLCLASSES else device_class)


@setupapi.export(text_variants=True, fails=INVALID_HANDLE_VALUE)
def SetupDiGetClassDevsEx(
    device_class: GUID | None,
    enumerator: str | None,
    window: HANDLE,
    flags: DWORD,
    existing: HANDLE,
    machine: str | None,
    reserved: Pointer,
    process: Process,
) -> HANDLE:
    if machine:
        raise WinError(ERROR_INVALID_MACHINENAME)
    found = SetupDiGetClassDevs(device_class, enumerator, window, flags)
    return existing if existing and DeviceSet.from_guest(process, existing) else found.to_guest(process)


@setupapi.export(fails=INVALID_HANDLE_VALUE)
def SetupDiCreateDeviceInfoList(device_class: GUID | None, window: HANDLE) -> DeviceSet:
    return DeviceSet(device_class)


@setupapi.export()
def SetupDiGetDeviceInfoListClass(devices: DeviceSet, device_class: Ptr[GUID]) -> None:
    if devices.device_class is None:
        raise WinError(ERROR_NO_ASSOCIATED_CLASS)
    device_class.write(devices.device_class)


@setupapi.export()
def SetupDiDestroyDeviceInfoList(process: Process, handle: HANDLE) -> None:
    DeviceSet.from_guest(process, handle)
    process.handles.close(handle)


@setupapi.export()
def SetupDiEnumDeviceInfo(devices: DeviceSet, index: DWORD, size: Ptr[DWORD]) -> None:
    if not size:
        raise WinError(Error.INVALID_PARAMETER)
    raise WinError(Error.NO_MORE_ITEMS if size.read() == _DATA_SIZE else ERROR_INVALID_USER_BUFFER)


@setupapi.export()
def SetupDiEnumDeviceInterfaces(
    devices: DeviceSet, device: Pointer, interface: Pointer, index: DWORD, size: Ptr[DWORD]
) -> None:
    SetupDiEnumDeviceInfo(devices, index, size)


@setupapi.export(text_variants=True)
def SetupDiOpenDeviceInfo(devices: DeviceSet, instance: Pointer, window: HANDLE, flags: DWORD, device: Pointer) -> None:
    raise WinError(ERROR_NO_SUCH_DEVINST)


@setupapi.export(text_variants=True)
def SetupDiOpenDeviceInterface(devices: DeviceSet, path: Pointer, flags: DWORD, interface: Pointer) -> None:
    raise WinError(ERROR_NO_SUCH_DEVICE_INTERFACE)


# These take a member of the set, and no set has one.
@setupapi.export(text_variants=True)
def SetupDiGetDeviceInterfaceDetail(
    devices: DeviceSet, interface: Pointer, detail: Pointer, size: DWORD, needed: Pointer, device: Pointer
) -> None:
    raise WinError(Error.INVALID_PARAMETER)


@setupapi.export(text_variants=True)
def SetupDiGetDeviceRegistryProperty(
    devices: DeviceSet, device: Pointer, which: DWORD, kind: Pointer, buffer: Pointer, size: DWORD, needed: Pointer
) -> None:
    raise WinError(Error.INVALID_PARAMETER)


@setupapi.export()
def SetupDiGetDevicePropertyW(
    devices: DeviceSet,
    device: Pointer,
    key: Pointer,
    kind: Pointer,
    buffer: Pointer,
    size: DWORD,
    needed: Pointer,
    flags: DWORD,
) -> None:
    raise WinError(Error.INVALID_PARAMETER)


@setupapi.export(text_variants=True)
def SetupDiGetDeviceInstanceId(devices: DeviceSet, device: Pointer, buffer: TextBuffer, needed: Pointer) -> None:
    raise WinError(Error.INVALID_PARAMETER)


@setupapi.export(fails=INVALID_HANDLE_VALUE)
def SetupDiOpenDevRegKey(
    devices: DeviceSet, device: Pointer, scope: DWORD, profile: DWORD, kind: DWORD, access: DWORD
) -> HANDLE:
    raise WinError(Error.INVALID_PARAMETER)


@setupapi.export(text_variants=True, errors=_CONFIGRET)
def CM_Locate_DevNode(node: Ptr[DWORD], instance: Pointer, flags: DWORD) -> None:
    node.write_optional(0)
    raise WinError(ConfigRet.NO_SUCH_DEVNODE if node else ConfigRet.INVALID_POINTER)


@setupapi.export(errors=_CONFIGRET)
@setupapi.export("CM_Get_Child", errors=_CONFIGRET)
@setupapi.export("CM_Get_Sibling", errors=_CONFIGRET)
@setupapi.export("CM_Get_Device_ID_Size", errors=_CONFIGRET)
def CM_Get_Parent(result: Ptr[DWORD], node: DWORD, flags: DWORD) -> None:
    result.write_optional(0)
    raise WinError(ConfigRet.INVALID_DEVNODE if result else ConfigRet.INVALID_POINTER)


@setupapi.export(text_variants=True, errors=_CONFIGRET)
def CM_Get_Device_ID(node: DWORD, buffer: TextBuffer, flags: DWORD) -> None:
    raise WinError(ConfigRet.INVALID_DEVNODE)


@setupapi.export(errors=_CONFIGRET)
def CM_Get_DevNode_Status(status: Pointer, problem: Pointer, node: DWORD, flags: DWORD) -> None:
    raise WinError(ConfigRet.INVALID_DEVNODE)


@setupapi.export(text_variants=True, errors=_CONFIGRET)
def CM_Get_DevNode_Registry_Property(
    node: DWORD, which: DWORD, kind: Pointer, buffer: Pointer, size: Pointer, flags: DWORD
) -> None:
    raise WinError(ConfigRet.INVALID_DEVNODE)


@setupapi.export(text_variants=True, errors=_CONFIGRET)
def CM_Get_Device_ID_List_Size(size: Ptr[DWORD], wanted: Pointer, flags: DWORD) -> None:
    size.write(1)


@setupapi.export(text_variants=True, errors=_CONFIGRET)
def CM_Get_Device_ID_List(wanted: Pointer, buffer: TextBuffer, flags: DWORD) -> None:
    if not buffer.capacity:
        raise WinError(ConfigRet.BUFFER_SMALL)
    buffer.write("")


@setupapi.export(text_variants=True, errors=_CONFIGRET)
def CM_Get_Device_Interface_List_Size(size: Ptr[DWORD], interface: Pointer, instance: Pointer, flags: DWORD) -> None:
    size.write(1)


@setupapi.export(text_variants=True, errors=_CONFIGRET)
def CM_Get_Device_Interface_List(interface: Pointer, instance: Pointer, buffer: TextBuffer, flags: DWORD) -> None:
    CM_Get_Device_ID_List(instance, buffer, flags)
