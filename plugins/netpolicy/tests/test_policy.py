"""The allow list by itself. No test here opens a socket or asks a real resolver."""

import socket

import pytest

from psurt_netpolicy.policy import Policy
from psurt_netpolicy.rules import parse_ports, parse_rule, spell


def policy(*rules, served=(), names=None, asked=None):
    def resolver(name):
        (asked if asked is not None else []).append(name)
        if name not in (names or {}):
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return names[name]

    return Policy(map(parse_rule, rules), map(parse_ports, served), resolver)


def test_nothing_is_allowed_by_default():
    assert not policy().allows("127.0.0.1", 80)
    assert not policy().hears("127.0.0.1", 80)


@pytest.mark.parametrize(
    ("rule", "inside", "outside"),
    [
        ("127.0.0.1:80", ("127.0.0.1", 80), ("127.0.0.2", 80)),
        ("127.0.0.1:80-90", ("127.0.0.1", 90), ("127.0.0.1", 91)),
        ("127.1.2.3/16:80", ("127.1.255.1", 80), ("127.2.0.1", 80)),
        ("[::1]:80", ("0:0:0:0:0:0:0:1", 80), ("127.0.0.1", 80)),
        ("[fd00::/8]:80", ("fd12::1", 80), ("fe00::1", 80)),
        ("[fe80::]/10:80", ("fe80::1%eth0", 80), ("::1", 80)),
        ("[::ffff:127.0.0.1]:80", ("127.0.0.1", 80), ("::1", 80)),
        ("127.0.0.1:80", ("::ffff:7f00:1", 80), ("::ffff:127.0.0.2", 80)),
        ("[::/0]:80", ("::1", 80), ("::ffff:127.0.0.1", 80)),
        ("0.0.0.0/0:80", ("127.0.0.1", 80), ("0.0.0.0", 80)),
        ("0.0.0.0/0:80", ("127.0.0.1", 80), ("::ffff:0.0.0.0", 80)),
        ("[::/0]:80", ("::1", 80), ("::", 80)),
    ],
)
def test_a_rule_covers_its_addresses_in_any_spelling_and_no_others(rule, inside, outside):
    assert policy(rule).allows(*inside)
    assert not policy(rule).allows(*outside)


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("game.example", "HOST:PORT"),
        ("http://game.example:80", "HOST:PORT"),
        ("[::1]", "HOST:PORT"),
        ("::1:80", "brackets"),
        ("game.example:0", "1 to 65535"),
        ("game.example:65536", "1 to 65535"),
        ("game.example:90-80", "rising"),
        ("2130706433:80", "four decimal numbers"),
        ("0x7f.1:80", "four decimal numbers"),
        ("127.0.0.256:80", "four decimal numbers"),
        ("127.0.0.0/33:80", "a range"),
        ("*.example:80", "not a name"),
        ("0.0.0.0:80", "--serve"),
    ],
)
def test_a_bad_rule_gets_a_remedy(text, remedy):
    with pytest.raises(ValueError, match=remedy):
        parse_rule(text)


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "::ffff:127.0.0.9", "fe80::1%3"])
def test_the_advised_rule_permits_what_was_refused(host):
    assert policy(spell(host, 80)).allows(host, 80)


def test_only_listed_names_reach_the_resolver():
    asked = []
    rules = policy("Game.Example:80", names={"game.example": ["127.0.0.5"]}, asked=asked)
    for name in ("other.example", "x.game.example", "game.example.x", "127.0.0.5", ""):
        with pytest.raises(PermissionError):
            rules.resolve(name)
    assert rules.resolve("GAME.example.") == ["127.0.0.5"]
    assert asked == ["game.example"]


def test_a_name_stands_for_its_addresses_on_its_own_ports():
    names = {"game.example": ["127.0.0.5"]}
    rules = policy("game.example:80", "gone.example:81", names=names)
    assert not rules.allows("127.0.0.5", 80)
    rules.resolve_listed()
    assert rules.allows("127.0.0.5", 80) and not rules.allows("127.0.0.5", 81)
    assert rules.name_of("127.0.0.5") == "game.example" and rules.unresolved == []
    names["game.example"] = ["127.0.0.6"]
    rules.resolve("game.example")
    assert rules.allows("127.0.0.5", 80) and rules.allows("127.0.0.6", 80)


def test_visitors_are_judged_by_host_unless_the_port_is_served():
    rules = policy("127.0.0.2:80", served=["7000-7001"])
    assert rules.hears("127.0.0.2", 9000) and rules.hears("127.0.0.3", 7001)
    assert not rules.hears("127.0.0.3", 9000)
    assert not rules.allows("127.0.0.3", 7000)


def test_a_grant_lasts_until_it_is_revoked():
    rules, rule = policy(), parse_rule("127.0.0.1:80")
    assert not rules.allows("127.0.0.1", 80)
    rules.grant(rule)
    assert rules.allows("127.0.0.1", 80)
    rules.revoke(rule)
    assert not rules.allows("127.0.0.1", 80)
