"""Case, type, kana and width of single characters. Case never changes a string's length, as on Windows."""

import struct
import unicodedata
from functools import cache, lru_cache

C1_UPPER, C1_LOWER, C1_DIGIT, C1_SPACE, C1_PUNCT, C1_CNTRL, C1_BLANK, C1_XDIGIT, C1_ALPHA, C1_DEFINED = (
    1 << bit for bit in range(10)
)
C3_NONSPACING, C3_DIACRITIC, C3_VOWELMARK, C3_SYMBOL, C3_KATAKANA, C3_HIRAGANA, C3_HALFWIDTH, C3_FULLWIDTH = (
    1 << bit for bit in range(8)
)
C3_IDEOGRAPH, C3_KASHIDA, C3_LEXICAL, C3_HIGHSURROGATE, C3_LOWSURROGATE = (1 << bit for bit in range(8, 13))
C3_ALPHA = 0x8000

_DIRECTIONS = {"L": 1, "R": 2, "AL": 2, "EN": 3, "ES": 4, "ET": 5, "AN": 6, "CS": 7, "B": 8, "S": 9, "WS": 10}
_C2_OTHERNEUTRAL = 11
_HEX_DIGITS = "0123456789abcdefABCDEFａｂｃｄｅｆＡＢＣＤＥＦ０１２３４５６７８９"
_KANA_DISTANCE = 0x60
_HIRAGANA = (*range(0x3041, 0x3097), 0x309D, 0x309E)
_VOICING_MARKS = {0x3099: "゛", 0x309A: "゜"}


def code_units(text: str) -> str:
    """With each surrogate pair as two characters, so that positions are those of UTF-16."""
    if text.isascii() or max(text) <= "\uffff":
        return text
    data = text.encode("utf-16-le", "surrogatepass")
    return "".join(map(chr, struct.unpack(f"<{len(data) // 2}H", data)))


def upper(text: str) -> str:
    return text.upper() if text.isascii() else "".join(map(_upper, text))


def lower(text: str) -> str:
    return text.lower() if text.isascii() else "".join(map(_lower, text))


def _upper(letter: str) -> str:
    # Only pairs that map back count: the micro sign and the dotless i have no capital.
    other = letter.upper()
    return other if other.lower() == letter and len(other) == 1 else letter


def _lower(letter: str) -> str:
    other = letter.lower()
    return other if other.upper() == letter and len(other) == 1 else letter


@lru_cache(maxsize=1 << 14)
def character_type(letter: str) -> int:
    """The `C1_*` bits."""
    category = unicodedata.category(letter)
    if category in ("Cn", "Cs") or letter > "\uffff":
        return C1_DEFINED if category == "Cs" else 0
    facts = {
        C1_UPPER: category in ("Lu", "Lt"),
        C1_LOWER: category in ("Ll", "Lt") or letter in "ªº",
        C1_DIGIT: category == "Nd" or letter in "²³¹",
        C1_SPACE: category[0] == "Z" or letter in "\t\n\v\f\r\x85",
        C1_PUNCT: category[0] == "P" or (letter <= "\xff" and category[0] in "SN" and not letter.isdecimal()),
        C1_CNTRL: category in ("Cc", "Cf"),
        C1_BLANK: letter in "\t \xa0\u3000\ufeff",
        C1_XDIGIT: letter in _HEX_DIGITS,
        C1_ALPHA: category[0] == "L" or category in ("Nl", "Mc"),
    }
    return sum(bit for bit, holds in facts.items() if holds) | C1_DEFINED | (C1_PUNCT if letter in "ªµº\xad" else 0)


def direction_type(letter: str) -> int:
    """A `C2_*` value."""
    direction = unicodedata.bidirectional(letter)
    return 0 if direction in ("", "BN", "NSM") else _DIRECTIONS.get(direction, _C2_OTHERNEUTRAL)


def processing_type(letter: str) -> int:
    """The `C3_*` bits."""
    category, name = unicodedata.category(letter), unicodedata.name(letter, "")
    facts = {
        C3_NONSPACING: category in ("Mn", "Me"),
        C3_DIACRITIC: category == "Mn" or letter in "゛゜ﾞﾟーｰ",
        C3_VOWELMARK: "VOWEL SIGN" in name,
        C3_SYMBOL: category[0] in "SPZ" or letter in "\t\n\v\f\r",
        C3_KATAKANA: "KATAKANA" in name,
        C3_HIRAGANA: "HIRAGANA" in name,
        C3_HALFWIDTH: " " <= letter <= "~" or name.startswith("HALFWIDTH") or letter in "¢£¥¦¬¯",
        C3_FULLWIDTH: ord(letter) in _to_half_width(),
        C3_IDEOGRAPH: name.startswith("CJK") and "IDEOGRAPH" in name,
        C3_KASHIDA: letter == "\u0640",
        C3_LEXICAL: letter in "#$%&-/=@\\^_`~",
        C3_HIGHSURROGATE: "\ud800" <= letter < "\udc00",
        C3_LOWSURROGATE: "\udc00" <= letter < "\ue000",
        C3_ALPHA: category[0] == "L",
    }
    return sum(bit for bit, holds in facts.items() if holds)


def to_katakana(text: str) -> str:
    return text.translate(_kana(to_katakana=True))


def to_hiragana(text: str) -> str:
    return text.translate(_kana(to_katakana=False))


def to_half_width(text: str) -> str:
    """A voiced kana becomes two characters."""
    return text.translate(_to_half_width())


def to_full_width(text: str) -> str:
    """A kana and its voicing mark become one character."""
    letters: list[str] = []
    for letter in text.translate(_to_full_width()):
        joined = unicodedata.normalize("NFC", letters[-1] + letter) if letters and ord(letter) in _VOICING_MARKS else ""
        if len(joined) == 1:
            letters[-1] = joined
        else:
            letters.append(_VOICING_MARKS.get(ord(letter), letter))
    return "".join(letters)


@cache
def _kana(*, to_katakana: bool) -> dict[int, int]:
    pairs = [(code, code + _KANA_DISTANCE) for code in _HIRAGANA]
    return dict(pairs) if to_katakana else {katakana: hiragana for hiragana, katakana in pairs}


@cache
def _width_pairs() -> list[tuple[str, str]]:
    """Each half-width character with its full-width one. The backslash has none on Windows."""
    pairs = [(" ", "\u3000")]
    for letter in map(chr, range(0xFF01, 0xFFE7)):
        if parts := unicodedata.decomposition(letter).split():
            other = chr(int(parts[1], 16))
            pairs.append((other, letter) if parts[0] == "<wide>" else (letter, other))
    return [pair for pair in pairs if pair[0] != "\\"]


@cache
def _to_full_width() -> dict[int, str]:
    return {ord(half): full for half, full in _width_pairs()}


@cache
def _to_half_width() -> dict[int, str]:
    table = {ord(full): half for half, full in _width_pairs()} | {ord("゛"): "ﾞ", ord("゜"): "ﾟ"}
    for code in range(0x30A1, 0x30FB):
        parts = unicodedata.normalize("NFD", chr(code))
        if all(ord(part) in table for part in parts):
            table[code] = parts.translate(table)
    return table
