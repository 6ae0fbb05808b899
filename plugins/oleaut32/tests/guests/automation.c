#define COBJMACROS
#include <windows.h>
#include "check.h"

static VARIANT value;
static HRESULT change(VARTYPE type) { return VariantChangeTypeEx(&value, &value, 0x409, 0, type); }
static HRESULT from_real(double real, VARTYPE type) { return value.vt = VT_R8, value.dblVal = real, change(type); }
static HRESULT from_text(const WCHAR *text, VARTYPE type) { return value.vt = VT_BSTR, value.bstrVal = SysAllocString(text), change(type); }

static void conversions(void) {
    LONG number;
    BSTR text;
    SYSTEMTIME fields;
    CHECK(!from_real(2.5, VT_I4) && value.lVal == 2 && !from_real(3.5, VT_I2) && value.iVal == 4);
    CHECK_EQ(from_real(256, VT_UI1), DISP_E_OVERFLOW);
    CHECK(!from_real(0.1, VT_BSTR) && !wcscmp(value.bstrVal, L"0.1") && !from_real(1e20, VT_BSTR) && !wcscmp(value.bstrVal, L"1E+20"));
    CHECK(!from_text(L" -1,234.5 ", VT_CY) && value.cyVal.int64 == -12345000);
    CHECK(!change(VT_DECIMAL) && !change(VT_BSTR) && !wcscmp(value.bstrVal, L"-1234.5"));
    CHECK(!from_text(L"&HFFFF", VT_I2) && value.iVal == -1 && !from_text(L"true", VT_BOOL) && value.boolVal == VARIANT_TRUE);
    CHECK_EQ(from_text(L"twelve", VT_I4), DISP_E_TYPEMISMATCH);
    CHECK(!from_text(L"8/31/2006 6:00 PM", VT_DATE) && value.date == 38960.75);
    CHECK(!change(VT_BSTR) && !wcscmp(value.bstrVal, L"8/31/2006 6:00:00 PM"));
    CHECK(VariantTimeToSystemTime(-1.25, &fields) && fields.wDay == 29 && fields.wHour == 6);
    CHECK(!VarI4FromStr(L"42", 0x409, 0, &number) && number == 42 && !VarBstrFromR8(1.5, 0x407, 0, &text) && !wcscmp(text, L"1,5"));
    value.vt = 15;
    CHECK_EQ(VariantClear(&value), DISP_E_BADVARTYPE);
}

int main(void) {
    HMODULE self = GetModuleHandleA("oleaut32");
    SAFEARRAYBOUND bounds[] = {{2, 1}, {3, 0}}, shorter = {2, 0};
    LONG at[] = {2, 1}, outside[] = {0, 0}, last;
    BSTR text = SysAllocStringLen(L"a\0b", 3), *data, copy;
    VARIANT holder = {{{VT_ARRAY | VT_BSTR}}}, other = {{{0}}};
    ICreateErrorInfo *writer;
    IErrorInfo *reader;
    CHECK(GetProcAddress(self, (char *)6) == GetProcAddress(self, "SysFreeString"));
    CHECK(GetProcAddress(self, (char *)150) == GetProcAddress(self, "SysAllocStringByteLen"));
    CHECK(SysStringLen(text) == 3 && !text[3] && !SysStringLen(NULL) && SysReAllocString(&text, L"word"));
    conversions();

    SAFEARRAY *array = holder.parray = SafeArrayCreate(VT_BSTR, 2, bounds);
    CHECK(!SafeArrayGetUBound(array, 2, &last) && last == 2 && !SafeArrayPutElement(array, at, text));
    CHECK_EQ(SafeArrayPutElement(array, outside, text), DISP_E_BADINDEX);
    CHECK(!SafeArrayAccessData(array, (void **)&data) && data[3] != text && !wcscmp(data[3], L"word"));
    CHECK(SafeArrayDestroy(array) == DISP_E_ARRAYISLOCKED && !SafeArrayUnaccessData(array) && !SafeArrayRedim(array, &shorter));
    CHECK(!VariantCopy(&other, &holder) && !VariantClear(&holder) && holder.vt == VT_EMPTY);
    CHECK(!SafeArrayGetElement(other.parray, at, &copy) && !wcscmp(copy, L"word"));

    CHECK(!CreateErrorInfo(&writer) && !ICreateErrorInfo_SetDescription(writer, L"why"));
    CHECK(!ICreateErrorInfo_QueryInterface(writer, &IID_IErrorInfo, (void **)&reader) && !SetErrorInfo(0, reader));
    CHECK(!GetErrorInfo(0, &reader) && !IErrorInfo_GetDescription(reader, &copy) && !wcscmp(copy, L"why"));
    CHECK(GetErrorInfo(0, &reader) == S_FALSE && !reader);
    return DONE();
}
