/* An in-process server whose class object is also its only object. */
#define COBJMACROS
#include <windows.h>

static HRESULT WINAPI query(IClassFactory *self, REFIID iid, void **result) { return *result = self, S_OK; }
static ULONG WINAPI count(IClassFactory *self) { return 77; }
static HRESULT WINAPI create(IClassFactory *self, IUnknown *outer, REFIID iid, void **result) { return query(self, iid, result); }
static IClassFactoryVtbl methods = {query, count, count, create};
static IClassFactory factory = {&methods};

HRESULT WINAPI DllGetClassObject(REFCLSID clsid, REFIID iid, void **result) { return query(&factory, iid, result); }
