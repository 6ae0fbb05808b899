/* Adds one to a stored count, and prints it with a stored text. */
#include <windows.h>
#include <stdio.h>

int main(void) {
    HKEY key;
    char text[64] = "";
    DWORD count = 0, size = sizeof count;
    RegCreateKeyA(HKEY_LOCAL_MACHINE, "Software\\Game", &key);
    RegQueryValueExA(key, "Count", NULL, NULL, (BYTE *)&count, &size);
    count++, size = sizeof text;
    RegSetValueExA(key, "Count", 0, REG_DWORD, (BYTE *)&count, sizeof count);
    RegQueryValueExA(key, "Serial", NULL, NULL, (BYTE *)text, &size);
    RegSetValueA(key, "Copy", REG_SZ, text, 0);
    printf("%lu %s", count, text);
}
