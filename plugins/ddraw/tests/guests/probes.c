#define COBJMACROS
#include <initguid.h>
#include <ddraw.h>
#include <d3d9.h>
#include <check.h>

#define OK(call) CHECK_EQ(call, DD_OK)

static BOOL WINAPI count_driver(GUID *guid, char *description, char *name, void *count) {
    CHECK(!guid), CHECK_STR(name, "display");
    return ++*(int *)count;
}

static BOOL WINAPI open_monitor(GUID *guid, char *description, char *name, void *count, HMONITOR monitor) {
    IDirectDraw *draw;
    OK(DirectDrawCreate(guid, &draw, NULL)), CHECK_EQ(IDirectDraw_Release(draw), 0);
    if (guid) CHECK_EQ(monitor, MonitorFromPoint((POINT){0}, MONITOR_DEFAULTTOPRIMARY));
    return ++*(int *)count;
}

static HRESULT WINAPI count_mode(DDSURFACEDESC2 *mode, void *count) {
    CHECK(mode->dwWidth == 640 && mode->ddpfPixelFormat.dwRGBBitCount == 16 && mode->ddpfPixelFormat.dwGBitMask == 0x7e0);
    return ++*(int *)count, DDENUMRET_CANCEL;
}

static HRESULT WINAPI stop_at_once(DDSURFACEDESC2 *mode, void *count) { return ++*(int *)count, DDENUMRET_CANCEL; }

int main(void) {
    IDirectDraw7 *draw, *other;
    IDirectDraw *first;
    int drivers = 0, monitors = 0, modes = 0;
    OK(DirectDrawEnumerateA(count_driver, &drivers)), CHECK_EQ(drivers, 1);
    OK(DirectDrawEnumerateExA(open_monitor, &monitors, DDENUM_ATTACHEDSECONDARYDEVICES)), CHECK_EQ(monitors, 2);
    CHECK_EQ(DirectDrawEnumerateA(NULL, NULL), DDERR_INVALIDPARAMS);
    CHECK_EQ(DirectDrawCreateEx(NULL, (void **)&draw, &IID_IDirectDraw4, NULL), DDERR_INVALIDPARAMS);
    OK(DirectDrawCreate(NULL, &first, NULL));
    OK(IDirectDraw_QueryInterface(first, &IID_IDirectDraw7, (void **)&draw));
    IDirectDraw_Release(first);
    CHECK_EQ(IDirectDraw7_Initialize(draw, NULL), DDERR_ALREADYINITIALIZED);

    DDCAPS caps = {sizeof caps};
    DWORD total, free;
    OK(IDirectDraw7_GetCaps(draw, &caps, NULL));
    OK(IDirectDraw7_GetAvailableVidMem(draw, &(DDSCAPS2){DDSCAPS_VIDEOMEMORY | DDSCAPS_LOCALVIDMEM}, &total, &free));
    CHECK(caps.dwCaps & DDCAPS_3D && caps.dwVidMemTotal && free && free <= total);
    printf("%lu MB, %lu MB\n", total >> 20, caps.dwVidMemTotal >> 20);
    CHECK_EQ(IDirectDraw7_GetCaps(draw, NULL, NULL), DDERR_INVALIDPARAMS);

    DDSURFACEDESC2 mode = {sizeof mode};
    OK(IDirectDraw7_GetDisplayMode(draw, &mode));
    CHECK_EQ(mode.dwWidth, GetSystemMetrics(SM_CXSCREEN)), CHECK_EQ(mode.ddpfPixelFormat.dwRGBBitCount, 32);
    mode.dwFlags = DDSD_WIDTH | DDSD_PIXELFORMAT, mode.dwWidth = 640;
    mode.ddpfPixelFormat = (DDPIXELFORMAT){sizeof(DDPIXELFORMAT), DDPF_RGB, 0, {16}, {0xf800}, {0x7e0}, {0x1f}};
    OK(IDirectDraw7_EnumDisplayModes(draw, 0, NULL, &modes, stop_at_once)), CHECK_EQ(modes, 1);
    UNLESS_WINE("its modes are the X server's") OK(IDirectDraw7_EnumDisplayModes(draw, 0, &mode, &modes, count_mode)), CHECK_EQ(modes, 2);

    DDDEVICEIDENTIFIER2 identifier;
    D3DADAPTER_IDENTIFIER9 adapter;
    OK(IDirectDraw7_GetDeviceIdentifier(draw, &identifier, 0));
    OK(IDirect3D9_GetAdapterIdentifier(Direct3DCreate9(D3D_SDK_VERSION), 0, 0, &adapter));
    CHECK_STR(identifier.szDescription, adapter.Description), CHECK_EQ(identifier.dwVendorId, adapter.VendorId);

    OK(IDirectDraw7_SetCooperativeLevel(draw, NULL, DDSCL_NORMAL));
    CHECK_EQ(IDirectDraw7_SetCooperativeLevel(draw, NULL, DDSCL_EXCLUSIVE | DDSCL_FULLSCREEN), DDERR_INVALIDPARAMS);
    CHECK_EQ(IDirectDraw7_SetCooperativeLevel(draw, NULL, 0), DDERR_INVALIDPARAMS);
    OK(IDirectDraw7_TestCooperativeLevel(draw));
    CHECK_EQ(IDirectDraw7_Release(draw), 0);

    CoInitialize(NULL);
    OK(CoCreateInstance(&CLSID_DirectDraw7, NULL, CLSCTX_INPROC_SERVER, &IID_IDirectDraw7, (void **)&other));
    OK(IDirectDraw7_Initialize(other, NULL));
    return DONE();
}
