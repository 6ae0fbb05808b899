/* A small device, and checks of what it has drawn. */
#pragma once
#define COBJMACROS
#include <d3d9.h>
#include <check.h>

enum { SIDE = 32, MIDDLE = SIDE / 2, TOLERANCE = 3 };
enum { BLACK = 0xff000000, RED = 0xffff0000, GREEN = 0xff00ff00, BLUE = 0xff0000ff, WHITE = 0xffffffff };

static IDirect3D9 *d3d;
static IDirect3DDevice9 *device;
static IDirect3DStateBlock9 *defaults;
static D3DPRESENT_PARAMETERS present;
static DWORD picture[SIDE][SIDE];

#define CALL(object, method, ...) (object)->lpVtbl->method(object, ##__VA_ARGS__)
#define OK(object, method, ...) CHECK_EQ(CALL(object, method, ##__VA_ARGS__), D3D_OK)
#define DEVICE(method, ...) OK(device, method, ##__VA_ARGS__)
#define REFUSED(object, method, ...) CHECK_EQ(CALL(object, method, ##__VA_ARGS__), D3DERR_INVALIDCALL)
#define RELEASE(object) CALL(object, Release)
#define STATE(name, value) DEVICE(SetRenderState, D3DRS_##name, value)
#define STAGE(stage, name, value) DEVICE(SetTextureStageState, stage, D3DTSS_##name, value)
#define SAMPLER(unit, name, value) DEVICE(SetSamplerState, unit, D3DSAMP_##name, value)
#define TEXTURE(unit, texture) DEVICE(SetTexture, unit, (IDirect3DBaseTexture9 *)(texture))
#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
#define MATRIX(...) &(D3DMATRIX){.m = {__VA_ARGS__}}
#define MOVED(x, y, z) MATRIX({1}, {0, 1}, {0, 0, 1}, {x, y, z, 1})

static inline DWORD bits(float value) { return ((union { float value; DWORD bits; }){value}).bits; }

static inline void open_device(DWORD flags) {
    HWND window = CreateWindowA("static", "test", WS_POPUP | WS_VISIBLE, 0, 0, SIDE, SIDE, 0, 0, 0, 0);
    present = (D3DPRESENT_PARAMETERS){SIDE, SIDE, D3DFMT_A8R8G8B8, 1, 0, 0, D3DSWAPEFFECT_DISCARD, window, TRUE, TRUE,
                                      D3DFMT_D24S8, .PresentationInterval = D3DPRESENT_INTERVAL_IMMEDIATE};
    d3d = Direct3DCreate9(D3D_SDK_VERSION);
    if (!OK(d3d, CreateDevice, 0, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING | flags, &present, &device))
        exit(1);
}

static inline void clear(D3DCOLOR colour) {
    DEVICE(Clear, 0, NULL, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER | D3DCLEAR_STENCIL, colour, 1, 0);
}

/* Starts from the default state, but with no lighting or culling. */
static inline void fresh(void) {
    if (!defaults) {
        open_device(0);
        STATE(LIGHTING, FALSE), STATE(CULLMODE, D3DCULL_NONE);
        DEVICE(CreateStateBlock, D3DSBT_ALL, &defaults);
        DEVICE(BeginScene);
    }
    OK(defaults, Apply);
    clear(BLACK);
}

static inline void read_surface(IDirect3DSurface9 *surface) {
    IDirect3DSurface9 *copy;
    D3DLOCKED_RECT lock;
    D3DSURFACE_DESC about;
    OK(surface, GetDesc, &about);
    DEVICE(CreateOffscreenPlainSurface, about.Width, about.Height, about.Format, D3DPOOL_SYSTEMMEM, &copy, NULL);
    DEVICE(GetRenderTargetData, surface, copy);
    OK(copy, LockRect, &lock, NULL, D3DLOCK_READONLY);
    for (UINT y = 0; y < about.Height; y++) memcpy(picture[y], (char *)lock.pBits + y * lock.Pitch, 4 * about.Width);
    OK(copy, UnlockRect);
    RELEASE(copy);
}

static inline void look(void) {
    IDirect3DSurface9 *target;
    DEVICE(GetRenderTarget, 0, &target);
    read_surface(target);
    RELEASE(target);
}

static inline int check_colour(DWORD actual, DWORD expected, int line, const char *what) {
    int close = 1;
    for (int shift = 0; shift < 32; shift += 8)
        close &= abs((int)(actual >> shift & 255) - (int)(expected >> shift & 255)) <= TOLERANCE;
    if (!close) printf("line %d: got %08lx, expected %08lx\n", line, actual, expected);
    return check_that(close, line, what);
}

/* A pixel of the last picture; and the middle of a new one, after which the target is cleared. */
#define PIXEL(x, y, colour) check_colour(picture[y][x], colour, __LINE__, "pixel " #x ", " #y)
#define SHOWS_AS(colour, what) (look(), clear(BLACK), check_colour(picture[MIDDLE][MIDDLE], colour, __LINE__, what))
#define SHOWS(colour) SHOWS_AS(colour, "the middle")

typedef struct { float x, y, z, normal[3]; D3DCOLOR diffuse, specular; float u, v, w; } Vertex;
enum { VERTEX = D3DFVF_XYZ | D3DFVF_NORMAL | D3DFVF_DIFFUSE | D3DFVF_SPECULAR | D3DFVF_TEX1 | D3DFVF_TEXCOORDSIZE3(0) };

/* Fills the target, clockwise. Texture coordinates run from those of `like` over `span`. */
static inline void draw_like(Vertex like, float span) {
    Vertex strip[4];
    for (int i = 0; i < 4; i++) {
        strip[i] = like;
        strip[i].x = i & 1 ? 1 : -1, strip[i].y = i & 2 ? -1 : 1;
        strip[i].u += (i & 1) * span, strip[i].v += (i >> 1) * span;
    }
    DEVICE(SetFVF, VERTEX);
    DEVICE(DrawPrimitiveUP, D3DPT_TRIANGLESTRIP, 2, strip, sizeof *strip);
}

static inline void fill_at(float z, D3DCOLOR colour) { draw_like((Vertex){0, 0, z, {0, 0, -1}, colour}, 1); }
static inline void fill(D3DCOLOR colour) { fill_at(.5, colour); }
static inline void sample_at(float u, float v, float w) { draw_like((Vertex){0, 0, .5, {0, 0, -1}, WHITE, 0, u, v, w}, 0); }

static inline void paint(IDirect3DTexture9 *texture, int level, D3DCOLOR colour) {
    D3DLOCKED_RECT lock;
    D3DSURFACE_DESC about;
    OK(texture, GetLevelDesc, level, &about);
    OK(texture, LockRect, level, &lock, NULL, 0);
    for (UINT y = 0; y < about.Height; y++)
        for (UINT x = 0; x < about.Width; x++) ((DWORD *)((char *)lock.pBits + y * lock.Pitch))[x] = colour;
    OK(texture, UnlockRect, level);
}

/* Four by four copies of one pixel, or one compressed block. */
static inline IDirect3DTexture9 *texture_of(D3DFORMAT format, const void *pixel, int size) {
    IDirect3DTexture9 *texture;
    D3DLOCKED_RECT lock;
    int copies = (format & 0xffffff) == MAKEFOURCC('D', 'X', 'T', 0) ? 1 : 4;
    if (!DEVICE(CreateTexture, 4, 4, 1, 0, format, D3DPOOL_MANAGED, &texture, NULL)) exit(1);
    OK(texture, LockRect, 0, &lock, NULL, 0);
    for (int y = 0; y < copies; y++)
        for (int x = 0; x < copies; x++) memcpy((char *)lock.pBits + y * lock.Pitch + x * size, pixel, size);
    OK(texture, UnlockRect, 0);
    return texture;
}

static inline IDirect3DTexture9 *plain(D3DCOLOR colour) { return texture_of(D3DFMT_A8R8G8B8, &colour, 4); }

/* Four by four, with red growing along x and green along y. */
#define GRID(x, y) (0xc0000080 | (x) * 85 << 16 | (y) * 85 << 8)
static inline IDirect3DTexture9 *grid(void) {
    IDirect3DTexture9 *texture = plain(0);
    D3DLOCKED_RECT lock;
    OK(texture, LockRect, 0, &lock, NULL, 0);
    for (int i = 0; i < 16; i++) ((DWORD *)((char *)lock.pBits + i / 4 * lock.Pitch))[i % 4] = GRID(i % 4, i / 4);
    OK(texture, UnlockRect, 0);
    return texture;
}

#define FACE(face) (0xff000000 | ((face) + 1) * 0x20 << 16)
static inline IDirect3DCubeTexture9 *cube(void) {
    IDirect3DCubeTexture9 *texture;
    D3DLOCKED_RECT lock;
    DEVICE(CreateCubeTexture, 1, 1, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED, &texture, NULL);
    for (int face = 0; face < 6; face++) {
        OK(texture, LockRect, face, 0, &lock, NULL, 0);
        *(DWORD *)lock.pBits = FACE(face);
        OK(texture, UnlockRect, face, 0);
    }
    return texture;
}
