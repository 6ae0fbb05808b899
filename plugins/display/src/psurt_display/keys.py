"""The keys of a PC keyboard: each one's name in a profile, its USB usage, and its DirectInput scan code."""

# SDL's scan codes are USB usages.
_KEYS = """
    a:04:1e b:05:30 c:06:2e d:07:20 e:08:12 f:09:21 g:0a:22 h:0b:23 i:0c:17 j:0d:24 k:0e:25 l:0f:26 m:10:32
    n:11:31 o:12:18 p:13:19 q:14:10 r:15:13 s:16:1f t:17:14 u:18:16 v:19:2f w:1a:11 x:1b:2d y:1c:15 z:1d:2c
    1:1e:02 2:1f:03 3:20:04 4:21:05 5:22:06 6:23:07 7:24:08 8:25:09 9:26:0a 0:27:0b
    enter:28:1c escape:29:01 backspace:2a:0e tab:2b:0f space:2c:39 minus:2d:0c equals:2e:0d left-bracket:2f:1a
    right-bracket:30:1b hash:32:2b backslash:31:2b semicolon:33:27 apostrophe:34:28 grave:35:29 comma:36:33
    period:37:34 slash:38:35 caps-lock:39:3a
    f1:3a:3b f2:3b:3c f3:3c:3d f4:3d:3e f5:3e:3f f6:3f:40 f7:40:41 f8:41:42 f9:42:43 f10:43:44 f11:44:57 f12:45:58
    f13:68:64 f14:69:65 f15:6a:66 print-screen:46:b7 scroll-lock:47:46 pause:48:c5
    insert:49:d2 home:4a:c7 page-up:4b:c9 delete:4c:d3 end:4d:cf page-down:4e:d1
    right:4f:cd left:50:cb down:51:d0 up:52:c8
    num-lock:53:45 num-divide:54:b5 num-multiply:55:37 num-minus:56:4a num-plus:57:4e num-enter:58:9c
    num-1:59:4f num-2:5a:50 num-3:5b:51 num-4:5c:4b num-5:5d:4c num-6:5e:4d num-7:5f:47 num-8:60:48 num-9:61:49
    num-0:62:52 num-period:63:53 num-equals:67:8d less-than:64:56 menu:65:dd
    ro:87:73 kana:88:70 yen:89:7d convert:8a:79 no-convert:8b:7b
    left-ctrl:e0:1d left-shift:e1:2a left-alt:e2:38 left-win:e3:db
    right-ctrl:e4:9d right-shift:e5:36 right-alt:e6:b8 right-win:e7:dc
"""
_ROWS = [(name, int(usage, 16), int(scan, 16)) for name, usage, scan in (key.split(":") for key in _KEYS.split())]

SCAN_BY_USAGE = {usage: scan for _, usage, scan in _ROWS}
SCAN_BY_NAME = {name: scan for name, _, scan in _ROWS}
#: By DirectInput scan code, as a profile spells them.
KEY_NAMES = {scan: name for name, _, scan in _ROWS}
