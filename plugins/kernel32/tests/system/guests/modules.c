#include "common.h"

#include <psapi.h>

static char folder[MAX_PATH], path[2 * MAX_PATH], listed[64];
static DWORD WINAPI nothing(void *unused) { return 0; }

static void loading(void) {
    HMODULE again, self = GetModuleHandleA(NULL);
    MODULEINFO info;
    CHECK_FAILS(GetModuleFileNameA(NULL, folder, 4), 4, ERROR_INSUFFICIENT_BUFFER);
    UNLESS_WINE("it leaves the name unterminated, as XP did") CHECK_EQ(strlen(folder), 3);
    CHECK(GetModuleFileNameA(self, folder, MAX_PATH));
    strcpy(strrchr(folder, '\\'), "\\plugins");
    CHECK_FAILS(LoadLibraryA("library"), NULL, ERROR_MOD_NOT_FOUND);
    CHECK_FAILS(LoadLibraryA(""), NULL, ERROR_MOD_NOT_FOUND);
    CHECK_FAILS(DisableThreadLibraryCalls(NULL), FALSE, ERROR_MOD_NOT_FOUND);
    CHECK(SetDllDirectoryA(folder) && GetDllDirectoryA(MAX_PATH, path) == strlen(folder));
    HMODULE library = LoadLibraryW(L"LIBRARY");
    CHECK(library && GetModuleHandleA("library.dll") == library && SetDllDirectoryA(NULL));
    FARPROC answer = GetProcAddress(library, "answer");
    CHECK(answer() == 42 && GetProcAddress(library, (char *)1) == answer);
    CHECK_FAILS(GetProcAddress(library, "Answer"), NULL, ERROR_PROC_NOT_FOUND);
    join(spawn(nothing, NULL));
    CHECK_EQ(*(int *)GetProcAddress(library, "thread_calls"), 2);
    CHECK(GetModuleInformation(GetCurrentProcess(), library, &info, sizeof info) && info.lpBaseOfDll == library);
    CHECK(GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (char *)answer, &again) && again == library);
    CHECK(FreeLibrary(library) && GetModuleHandleA("library") && FreeLibrary(library));
    CHECK_FAILS(GetModuleHandleA("library"), NULL, ERROR_MOD_NOT_FOUND);
    CHECK_FAILS(GetModuleHandleExA(3, NULL, &again), FALSE, ERROR_INVALID_PARAMETER);
}

static void searching(void) {
    WCHAR wide[MAX_PATH];
    MultiByteToWideChar(CP_ACP, 0, folder, -1, wide, MAX_PATH);
    DLL_DIRECTORY_COOKIE cookie = AddDllDirectory(wide);
    CHECK_FAILS(LoadLibraryExA("library", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32), NULL, ERROR_MOD_NOT_FOUND);
    CHECK(FreeLibrary(LoadLibraryExA("library", NULL, LOAD_LIBRARY_SEARCH_USER_DIRS)) && RemoveDllDirectory(cookie));
    CHECK(LoadLibraryExA("kernel32", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32));
    CHECK_FAILS(AddDllDirectory(L"relative"), NULL, ERROR_INVALID_PARAMETER);
    sprintf(path, "%s\\library.dll", folder);
    HMODULE inert = LoadLibraryExA(path, NULL, DONT_RESOLVE_DLL_REFERENCES);
    CHECK(*(int *)GetProcAddress(inert, "attached") == 0 && FreeLibrary(inert));
    CHECK_FAILS(LoadLibraryExA("broken.dll", NULL, LOAD_LIBRARY_AS_DATAFILE), NULL, ERROR_BAD_EXE_FORMAT);
}

static const char *text_of(HMODULE module, HRSRC found) {
    return found ? LockResource(LoadResource(module, found)) : NULL;
}

static BOOL WINAPI list_type(HMODULE module, char *type, LONG_PTR more) {
    sprintf(listed + strlen(listed), IS_INTRESOURCE(type) ? "%d " : "%s ", type);
    return more;
}
static BOOL WINAPI list_name(HMODULE module, const char *type, char *name, LONG_PTR more) {
    return list_type(module, name, more);
}
static BOOL WINAPI list_language(HMODULE module, const char *type, const char *name, WORD language, LONG_PTR more) {
    return list_type(module, MAKEINTRESOURCEA(language), more);
}

static void resources(void) {
    HMODULE data = LoadLibraryExA(path, NULL, LOAD_LIBRARY_AS_DATAFILE);
    CHECK((DWORD)data & 1 && !GetModuleHandleA("library") && !GetProcAddress(data, "answer"));
    CHECK_STR(text_of(data, FindResourceA(data, "#1", RT_RCDATA)), "english");
    CHECK_STR(text_of(data, FindResourceExA(data, RT_RCDATA, (char *)1, 0x411)), "japanese");
    CHECK_STR(text_of(data, FindResourceA(data, (char *)2, RT_RCDATA)), "only japanese");
    CHECK_EQ(SizeofResource(data, FindResourceW(data, L"config", L"TextFile")), 6);
    CHECK_FAILS(FindResourceA(data, "none", RT_RCDATA), NULL, ERROR_RESOURCE_NAME_NOT_FOUND);
    CHECK_FAILS(FindResourceA(data, "config", RT_MENU), NULL, ERROR_RESOURCE_TYPE_NOT_FOUND);
    CHECK_FAILS(FindResourceExA(data, RT_RCDATA, (char *)1, 0x407), NULL, ERROR_RESOURCE_LANG_NOT_FOUND);
    CHECK(EnumResourceTypesA(data, list_type, TRUE) && !EnumResourceNamesA(data, RT_RCDATA, list_name, FALSE));
    CHECK(EnumResourceLanguagesA(data, RT_RCDATA, (char *)1, list_language, TRUE));
    CHECK_STR(listed, "TEXTFILE 10 24 1 1033 1041 ");
    CHECK(FreeLibrary(data));
}

static void activation_contexts(void) {
    ACTCTXA request = {sizeof request, ACTCTX_FLAG_RESOURCE_NAME_VALID, path, .lpResourceName = (char *)2};
    HANDLE current;
    ULONG_PTR cookie;
    CHECK_FAILS(CreateActCtxA(&request), INVALID_HANDLE_VALUE, ERROR_RESOURCE_NAME_NOT_FOUND);
    request.lpResourceName = (char *)3;
    HANDLE context = CreateActCtxA(&request);
    CHECK(ActivateActCtx(context, &cookie) && GetCurrentActCtx(&current) && current == context);
    CHECK(DeactivateActCtx(0, cookie) && GetCurrentActCtx(&current) && !current);
    ReleaseActCtx(context);
}

static void delayed_import(void) {
    extern char __ImageBase[];
    static HMODULE handle;
    static struct { WORD hint; char text[16]; } name = {0, "GetTickCount"};
    static DWORD names[2], slots[2] = {1}, tables[8];
    void *(WINAPI * resolve)() = (void *)GetProcAddress(GetModuleHandleA("kernel32"), "ResolveDelayLoadedAPI");
    names[0] = (char *)&name - __ImageBase;
    const void *parts[] = {"kernel32.dll", &handle, slots, names};
    for (int n = 0; n < 4; n++) tables[n + 1] = (char *)parts[n] - __ImageBase;
    CHECK_EQ(resolve(__ImageBase, tables, NULL, NULL, slots, 0),
             GetProcAddress(GetModuleHandleA("kernel32"), name.text));
    CHECK(handle == GetModuleHandleA("kernel32") && slots[0] != 1);
}

int main(void) {
    loading();
    searching();
    resources();
    activation_contexts();
    delayed_import();
    return DONE();
}
