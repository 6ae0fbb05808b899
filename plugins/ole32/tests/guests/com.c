#define COBJMACROS
#include <windows.h>
#include "check.h"

#define CLASS_TEXT "{12345678-9ABC-DEF0-1122-334455667788}"

static void activation(void) {
    CLSID clsid;
    IUnknown *made, *again;
    WCHAR text[39];
    DWORD cookie;
    char path[MAX_PATH];
    CHECK(!CLSIDFromString(L"" CLASS_TEXT, &clsid) && clsid.Data2 == 0x9abc && clsid.Data4[7] == 0x88);
    CHECK(StringFromGUID2(&clsid, text, 39) == 39 && !wcscmp(text, L"" CLASS_TEXT) && !StringFromGUID2(&clsid, text, 38));
    CHECK_EQ(CoCreateInstance(&clsid, NULL, CLSCTX_INPROC_SERVER, &IID_IUnknown, (void **)&made), CO_E_NOTINITIALIZED);
    CHECK(CoInitialize(NULL) == S_OK && CoInitialize(NULL) == S_FALSE);
    CHECK_EQ(CoInitializeEx(NULL, COINIT_MULTITHREADED), RPC_E_CHANGED_MODE);
    CHECK_EQ(CoCreateInstance(&clsid, NULL, CLSCTX_INPROC_SERVER, &IID_IUnknown, (void **)&made), REGDB_E_CLASSNOTREG);

    GetFullPathNameA("server.dll", MAX_PATH, path, NULL);
    RegSetValueA(HKEY_CLASSES_ROOT, "CLSID\\" CLASS_TEXT "\\InprocServer32", REG_SZ, path, 0);
    RegSetValueA(HKEY_CLASSES_ROOT, "Psurt.Test\\CLSID", REG_SZ, CLASS_TEXT, 0);
    CHECK(!CLSIDFromProgID(L"psurt.test", &clsid) && clsid.Data1 == 0x12345678);
    CHECK(!CoCreateInstance(&clsid, NULL, CLSCTX_INPROC_SERVER, &IID_IUnknown, (void **)&made) && IUnknown_AddRef(made) == 77);
    RegDeleteTreeA(HKEY_CLASSES_ROOT, "CLSID\\" CLASS_TEXT);
    RegDeleteTreeA(HKEY_CLASSES_ROOT, "Psurt.Test");
    CHECK(!CoCreateGuid(&clsid) && !CoRegisterClassObject(&clsid, made, CLSCTX_INPROC_SERVER, REGCLS_MULTIPLEUSE, &cookie));
    CHECK(!CoGetClassObject(&clsid, CLSCTX_INPROC_SERVER, NULL, &IID_IUnknown, (void **)&again) && again == made);
    CHECK(!CoRevokeClassObject(cookie) && CLSIDFromString(L"{1234}", &clsid) == CO_E_CLASSSTRING);
}

int main(void) {
    IMalloc *allocator;
    IStream *stream, *clone;
    LARGE_INTEGER start = {{1}};
    STATSTG status;
    PROPVARIANT first = {VT_LPWSTR}, second;
    ULONG done;
    char data[8];
    activation();
    CHECK(!CoGetMalloc(1, &allocator) && (first.pwszVal = CoTaskMemAlloc(10)) && IMalloc_GetSize(allocator, first.pwszVal) == 10);
    wcscpy(first.pwszVal, L"text");
    CHECK(!PropVariantCopy(&second, &first) && second.pwszVal != first.pwszVal);
    CHECK(!PropVariantClear(&first) && first.vt == VT_EMPTY && !wcscmp(second.pwszVal, L"text"));
    CHECK(!CreateStreamOnHGlobal(NULL, TRUE, &stream) && !IStream_Write(stream, "hello", 5, &done) && done == 5);
    CHECK(!IStream_Clone(stream, &clone) && !IStream_Release(stream) && !IStream_Seek(clone, start, STREAM_SEEK_SET, NULL));
    CHECK(!IStream_Read(clone, data, 8, &done) && done == 4 && !memcmp(data, "ello", 4));
    CHECK(!IStream_Stat(clone, &status, STATFLAG_NONAME) && status.cbSize.QuadPart == 5 && !IStream_Release(clone));
    return DONE();
}
