/* Draws with each pair of shaders in a table, which test_shaders.py assembles. */
#include "scene.h"

typedef struct { const char *name; const DWORD *vertex, *pixel; D3DCOLOR shown; int wine_differs; } Case;

#define REGISTER(type, number) (0x80000000u | (number) | ((type) & 7u) << 28 | ((type) & 0x18u) << 8)

static const float constants[][4] = {
    {.5, .25, .75, 1}, {.25, .5, .125, .5}, {-.5, 2, 0, 4}, {0, 0, 0, 0}, {1, 1, 1, 1}, {.125, .375, .625, .875},
};

/* Samplers 0 to 2 have the grid, and 3 has the cube. */
static int run_cases(const Case *cases, int count) {
    static const D3DVERTEXELEMENT9 elements[] = {
        {0, 0, D3DDECLTYPE_FLOAT3, 0, D3DDECLUSAGE_POSITION}, {0, 12, D3DDECLTYPE_D3DCOLOR, 0, D3DDECLUSAGE_COLOR},
        {0, 16, D3DDECLTYPE_FLOAT4, 0, D3DDECLUSAGE_TEXCOORD, 0}, {0, 32, D3DDECLTYPE_FLOAT4, 0, D3DDECLUSAGE_TEXCOORD, 1},
        {0, 48, D3DDECLTYPE_FLOAT4, 0, D3DDECLUSAGE_TEXCOORD, 2}, {0, 64, D3DDECLTYPE_FLOAT4, 0, D3DDECLUSAGE_TEXCOORD, 3},
        D3DDECL_END()};
    struct { float x, y, z; D3DCOLOR colour; float coordinates[4][4]; } strip[4];
    IDirect3DVertexDeclaration9 *declaration;
    for (int i = 0; i < 4; i++)
        strip[i] = (typeof(*strip)){i & 1 ? 1 : -1, i & 2 ? -1 : 1, .5, 0x80204060,
                                    {{.3, .8, .4, 2}, {.6, .1, 0, 0}, {0, .6, .1, 0}, {-.2, 0, -1.5, 1}}};
    fresh();
    DEVICE(CreateVertexDeclaration, elements, &declaration), DEVICE(SetVertexDeclaration, declaration);
    DEVICE(SetVertexShaderConstantF, 0, *constants, COUNT(constants));
    DEVICE(SetPixelShaderConstantF, 0, *constants, COUNT(constants));
    DEVICE(SetVertexShaderConstantI, 0, (int[]){3, 0, 1, 0}, 1), DEVICE(SetPixelShaderConstantI, 0, (int[]){3, 0, 1, 0}, 1);
    DEVICE(SetVertexShaderConstantB, 0, (BOOL[]){TRUE, FALSE}, 2), DEVICE(SetPixelShaderConstantB, 0, (BOOL[]){TRUE, FALSE}, 2);
    for (int unit = 0; unit < 3; unit++) TEXTURE(unit, grid());
    TEXTURE(3, cube()), TEXTURE(D3DVERTEXTEXTURESAMPLER0, texture_of(D3DFMT_R32F, &(float){.25}, 4));
    STAGE(0, COLOROP, D3DTOP_DISABLE);
    STAGE(1, BUMPENVMAT00, bits(.6)), STAGE(1, BUMPENVMAT11, bits(.5)), STAGE(1, BUMPENVLSCALE, bits(1));
    for (const Case *each = cases; each < cases + count; each++) {
        IDirect3DVertexShader9 *vertex = NULL;
        IDirect3DPixelShader9 *pixel = NULL;
        if (each->wine_differs && getenv("PSURT_TEST_WINE")) continue;
        if (each->vertex) check_that(!CALL(device, CreateVertexShader, each->vertex, &vertex), __LINE__, each->name);
        if (each->pixel) check_that(!CALL(device, CreatePixelShader, each->pixel, &pixel), __LINE__, each->name);
        DEVICE(SetVertexShader, vertex), DEVICE(SetPixelShader, pixel);
        DEVICE(Clear, 0, NULL, D3DCLEAR_ZBUFFER, 0, .6, 0);
        DEVICE(DrawPrimitiveUP, D3DPT_TRIANGLESTRIP, 2, strip, sizeof *strip), SHOWS_AS(each->shown, each->name);
    }
    return DONE();
}
