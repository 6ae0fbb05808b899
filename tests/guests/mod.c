/* A mod that hooks an import, a stub and a vtable before the program starts. */
#include <dsound.h>

static DWORD(WINAPI *real_version)(void);
static DWORD WINAPI hooked_import(void) { return real_version() + 1; }
static UINT WINAPI hooked_stub(void) { return 4242; }
static HRESULT WINAPI hooked_method(IDirectSound8 *sound) { return 77; }

static void overwrite(void *at, const void *data, int size) {
    DWORD protection;
    VirtualProtect(at, size, PAGE_EXECUTE_READWRITE, &protection);
    memcpy(at, data, size);
    VirtualProtect(at, size, protection, &protection);
}

static void hook_import(void *original, void *replacement) {
    char *base = (char *)GetModuleHandleA(NULL);
    IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
    DWORD table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    for (IMAGE_IMPORT_DESCRIPTOR *dll = (void *)(base + table); dll->Name; dll++)
        for (void **slot = (void **)(base + dll->FirstThunk); *slot; slot++)
            if (*slot == original) overwrite(slot, &replacement, 4);
}

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved) {
    if (reason != DLL_PROCESS_ATTACH) return TRUE;
    HMODULE kernel32 = GetModuleHandleA("kernel32");
    real_version = (void *)GetProcAddress(kernel32, "GetVersion");
    hook_import(real_version, hooked_import);

    char *stub = (char *)GetProcAddress(kernel32, "GetOEMCP"), jump[5] = {0xe9};
    *(int *)(jump + 1) = (char *)hooked_stub - stub - sizeof jump;
    overwrite(stub, jump, sizeof jump);

    IDirectSound8 *sound;
    DirectSoundCreate8(NULL, &sound, NULL);
    overwrite((void *)&sound->lpVtbl->Compact, &(void *){hooked_method}, 4);
    return !IDirectSound8_Release(sound);
}
