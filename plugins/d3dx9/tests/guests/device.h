/* A small device, and access to pixels. */
#pragma once
#include <d3dx9.h>
#include <check.h>

enum { SIDE = 64, BLACK = 0xff000000, RED = 0xffff0000, GREEN = 0xff00ff00, BLUE = 0xff0000ff, WHITE = 0xffffffff };

static IDirect3DDevice9 *device;
static D3DPRESENT_PARAMETERS present;

#define CALL(object, method, ...) (object)->lpVtbl->method(object, ##__VA_ARGS__)
#define OK(call) CHECK_EQ(call, D3D_OK)
#define DO(object, method, ...) OK(CALL(object, method, ##__VA_ARGS__))
#define INVALID(call) CHECK_EQ(call, D3DERR_INVALIDCALL)
#define RELEASE(object) CALL(object, Release)
#define REFERENCES(object) (CALL(object, AddRef), RELEASE(object))
#define BASE(texture) ((IDirect3DBaseTexture9 *)(texture))

static inline void open_device(void) {
    HWND window = CreateWindowA("static", "test", WS_POPUP | WS_VISIBLE, 0, 0, SIDE, SIDE, 0, 0, 0, 0);
    present = (D3DPRESENT_PARAMETERS){SIDE, SIDE, D3DFMT_A8R8G8B8, 1, 0, 0, D3DSWAPEFFECT_DISCARD, window, TRUE};
    IDirect3D9 *d3d = Direct3DCreate9(D3D_SDK_VERSION);
    if (!DO(d3d, CreateDevice, 0, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING, &present, &device)) exit(1);
}

static inline IDirect3DSurface9 *new_surface(int width, int height, D3DFORMAT format) {
    IDirect3DSurface9 *surface;
    DO(device, CreateOffscreenPlainSurface, width, height, format, D3DPOOL_SCRATCH, &surface, NULL);
    return surface;
}

/* The four bytes at a pixel of a 32-bit surface, or at the start of any other. */
static inline DWORD pixel(IDirect3DSurface9 *surface, int x, int y) {
    D3DLOCKED_RECT lock;
    if (!DO(surface, LockRect, &lock, NULL, D3DLOCK_READONLY)) return 0;
    DWORD value = ((DWORD *)((char *)lock.pBits + y * lock.Pitch))[x];
    DO(surface, UnlockRect);
    return value;
}

static inline DWORD texel(IDirect3DTexture9 *texture, int level, int x, int y) {
    IDirect3DSurface9 *surface;
    DO(texture, GetSurfaceLevel, level, &surface);
    DWORD value = pixel(surface, x, y);
    return RELEASE(surface), value;
}

static inline int check_colour(DWORD actual, DWORD expected, int line) {
    int close = 1;
    for (int shift = 0; shift < 32; shift += 8) close &= abs((int)(actual >> shift & 255) - (int)(expected >> shift & 255)) <= 2;
    return check_number(close ? expected : actual, expected, line, "a colour");
}

#define COLOUR(actual, expected) check_colour(actual, expected, __LINE__)
