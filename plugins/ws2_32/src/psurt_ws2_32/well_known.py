"""The names of services and protocols. Hosts' own lists differ, and may be missing."""

from typing import NamedTuple


class Entry(NamedTuple):
    name: str
    number: int
    aliases: tuple[str, ...] = ()
    transports: tuple[str, ...] = ()

    def is_called(self, name: str) -> bool:
        return name.lower() in (self.name, *map(str.lower, self.aliases))


def _entry(row: str) -> Entry:
    name, place, *aliases = row.split()
    number, *transports = place.split("/")
    return Entry(name, int(number), tuple(aliases), tuple(transports))


def _entries(table: str) -> tuple[Entry, ...]:
    return tuple(map(_entry, table.split(",")))


SERVICES = _entries(
    """echo 7/tcp/udp, discard 9/tcp/udp sink null, systat 11/tcp/udp users, daytime 13/tcp/udp, qotd 17/tcp/udp quote,
    chargen 19/tcp/udp ttytst source, ftp-data 20/tcp, ftp 21/tcp, ssh 22/tcp, telnet 23/tcp, smtp 25/tcp mail,
    time 37/tcp/udp timserver, nameserver 42/tcp/udp name, nicname 43/tcp whois, domain 53/tcp/udp, bootps 67/udp dhcps,
    bootpc 68/udp dhcpc, tftp 69/udp, gopher 70/tcp, finger 79/tcp, http 80/tcp www www-http,
    kerberos 88/tcp/udp krb5 kerberos-sec, pop2 109/tcp postoffice, pop3 110/tcp, sunrpc 111/tcp/udp rpcbind portmap,
    auth 113/tcp ident tap, nntp 119/tcp usenet, ntp 123/udp, epmap 135/tcp/udp loc-srv, netbios-ns 137/tcp/udp nbname,
    netbios-dgm 138/udp nbdatagram, netbios-ssn 139/tcp nbsession, imap 143/tcp imap4, snmp 161/udp,
    snmptrap 162/udp snmp-trap, bgp 179/tcp, irc 194/tcp, ipx 213/udp, ldap 389/tcp, https 443/tcp/udp,
    microsoft-ds 445/tcp/udp, isakmp 500/udp ike, exec 512/tcp, login 513/tcp, cmd 514/tcp shell, syslog 514/udp,
    printer 515/tcp spooler, rtsp 554/tcp/udp, ldaps 636/tcp sldap, doom 666/tcp/udp, ftps 990/tcp, imaps 993/tcp,
    pop3s 995/tcp/udp spop3, ms-sql-s 1433/tcp/udp, pptp 1723/tcp, ssdp 1900/tcp/udp, directplaysrvr 47624/tcp/udp"""
)
PROTOCOLS = _entries(
    """ip 0 IP, icmp 1 ICMP, ggp 3 GGP, tcp 6 TCP, egp 8 EGP, pup 12 PUP, udp 17 UDP, hmp 20 HMP, xns-idp 22 XNS-IDP,
    rdp 27 RDP, ipv6 41 IPv6, ipv6-route 43 IPv6-Route, ipv6-frag 44 IPv6-Frag, esp 50 ESP, ah 51 AH,
    ipv6-icmp 58 IPv6-ICMP, ipv6-nonxt 59 IPv6-NoNxt, ipv6-opts 60 IPv6-Opts, rvd 66 RVD"""
)


def find_service(key: str | int, transport: str | None) -> Entry | None:
    """By name or by port, for "tcp", "udp" or either."""
    usable = (each for each in SERVICES if transport is None or transport.lower() in each.transports)
    return next(
        (each for each in usable if (each.is_called(key) if isinstance(key, str) else each.number == key)), None
    )


def find_protocol(key: str | int) -> Entry | None:
    return next(
        (each for each in PROTOCOLS if (each.is_called(key) if isinstance(key, str) else each.number == key)), None
    )
