"""Where things are on the guest's drive."""

GAME = "C:\\Game"
WINDOWS = "C:\\Windows"
SYSTEM = WINDOWS + "\\System32"
FONTS = WINDOWS + "\\Fonts"
PROGRAM_FILES = "C:\\Program Files"
COMMON_FILES = PROGRAM_FILES + "\\Common Files"
PROGRAM_DATA = "C:\\ProgramData"
PUBLIC = "C:\\Users\\Public"
USER = "Player"
PROFILE = "C:\\Users\\" + USER
DOCUMENTS = PROFILE + "\\Documents"
DESKTOP = PROFILE + "\\Desktop"
APP_DATA = PROFILE + "\\AppData\\Roaming"
LOCAL_APP_DATA = PROFILE + "\\AppData\\Local"
TEMP = LOCAL_APP_DATA + "\\Temp"

STANDARD = (GAME, SYSTEM, FONTS, COMMON_FILES, PROGRAM_DATA, PUBLIC, DOCUMENTS, DESKTOP, APP_DATA, TEMP)
