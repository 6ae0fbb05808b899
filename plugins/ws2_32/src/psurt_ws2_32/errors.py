"""Winsock's error codes, and how the host's and kernel32's correspond to them."""

import errno
from enum import IntEnum

from psurt.sdk import Error, WinError


class Wsa(IntEnum):
    """winerror.h's `WSA*`."""

    EINTR = 10004
    EBADF = 10009
    EACCES = 10013
    EFAULT = 10014
    EINVAL = 10022
    EMFILE = 10024
    EWOULDBLOCK = 10035
    EINPROGRESS = 10036
    EALREADY = 10037
    ENOTSOCK = 10038
    EDESTADDRREQ = 10039
    EMSGSIZE = 10040
    EPROTOTYPE = 10041
    ENOPROTOOPT = 10042
    EPROTONOSUPPORT = 10043
    ESOCKTNOSUPPORT = 10044
    EOPNOTSUPP = 10045
    EPFNOSUPPORT = 10046
    EAFNOSUPPORT = 10047
    EADDRINUSE = 10048
    EADDRNOTAVAIL = 10049
    ENETDOWN = 10050
    ENETUNREACH = 10051
    ENETRESET = 10052
    ECONNABORTED = 10053
    ECONNRESET = 10054
    ENOBUFS = 10055
    EISCONN = 10056
    ENOTCONN = 10057
    ESHUTDOWN = 10058
    ETOOMANYREFS = 10059
    ETIMEDOUT = 10060
    ECONNREFUSED = 10061
    EHOSTDOWN = 10064
    EHOSTUNREACH = 10065
    VERNOTSUPPORTED = 10092
    NOTINITIALISED = 10093
    TYPE_NOT_FOUND = 10109
    HOST_NOT_FOUND = 11001
    TRY_AGAIN = 11002
    NO_RECOVERY = 11003
    NO_DATA = 11004


ERROR_PORT_UNREACHABLE = 1234

# By name, since Linux and macOS number them differently.
_FROM_HOST = {getattr(errno, code.name): code for code in Wsa if hasattr(errno, code.name)} | {
    errno.EPERM: Wsa.EACCES,
    errno.EPIPE: Wsa.ECONNRESET,
    errno.ENFILE: Wsa.EMFILE,
    errno.ENOMEM: Wsa.ENOBUFS,
    errno.ENODEV: Wsa.EADDRNOTAVAIL,
    errno.ENXIO: Wsa.EADDRNOTAVAIL,
    errno.ENOTSUP: Wsa.EOPNOTSUPP,
}
# What kernel32's functions report for a socket.
_TO_SYSTEM: dict[int, int] = {
    Wsa.EMSGSIZE: Error.MORE_DATA,
    Wsa.EFAULT: Error.NOACCESS,
    Wsa.EACCES: Error.ACCESS_DENIED,
    Wsa.ETIMEDOUT: Error.SEM_TIMEOUT,
    Wsa.ESHUTDOWN: Error.PIPE_NOT_CONNECTED,
    Wsa.ECONNRESET: 64,  # ERROR_NETNAME_DELETED
    Wsa.ECONNREFUSED: 1225,
    Wsa.ENETUNREACH: 1231,
    Wsa.EHOSTUNREACH: 1232,
    Wsa.ECONNABORTED: 1236,
}
_FROM_SYSTEM: dict[int, int] = {system: code for code, system in _TO_SYSTEM.items()}
_FROM_SYSTEM |= {ERROR_PORT_UNREACHABLE: Wsa.ECONNRESET, Error.INVALID_PARAMETER: Wsa.EINVAL}
_NAMES: dict[int, str] = {code: f"WSA{code.name}" for code in Wsa} | {
    Error.INVALID_HANDLE: "WSA_INVALID_HANDLE",
    Error.OPERATION_ABORTED: "WSA_OPERATION_ABORTED",
}


def code_of(error: OSError) -> Wsa:
    return _FROM_HOST.get(error.errno, Wsa.EINVAL)


def to_system(code: int) -> int:
    return _TO_SYSTEM.get(code, code)


def from_system(code: int) -> int:
    return _FROM_SYSTEM.get(code, code)


def name_of(code: int) -> str | None:
    """For the summary. None for what is no failure, such as `WSA_IO_PENDING`."""
    return _NAMES.get(code)


class host_errors:
    """Turns an `OSError` in its block into Winsock's error."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, OSError):
            raise WinError(code_of(error)) from None
