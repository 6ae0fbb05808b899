/* Texture stages and samplers. */
#include "scene.h"

static void operations(void) {
    /* The texture is 80c08040, the diffuse colour 40204060, and the factor c0808080. */
    static const DWORD cases[][2] = {
        {D3DTOP_SELECTARG1, 0xc08040}, {D3DTOP_SELECTARG2, 0x204060}, {D3DTOP_MODULATE, 0x182018},
        {D3DTOP_MODULATE2X, 0x304030}, {D3DTOP_MODULATE4X, 0x608060}, {D3DTOP_ADD, 0xe0c0a0},
        {D3DTOP_ADDSIGNED, 0x604020}, {D3DTOP_ADDSIGNED2X, 0xc18141}, {D3DTOP_SUBTRACT, 0xa04000},
        {D3DTOP_ADDSMOOTH, 0xc8a088}, {D3DTOP_BLENDDIFFUSEALPHA, 0x485058}, {D3DTOP_BLENDTEXTUREALPHA, 0x706050},
        {D3DTOP_BLENDFACTORALPHA, 0x987048}, {D3DTOP_BLENDTEXTUREALPHAPM, 0xd0a070},
        {D3DTOP_BLENDCURRENTALPHA, 0x485058}, {D3DTOP_MODULATEALPHA_ADDCOLOR, 0xd0a070},
        {D3DTOP_MODULATECOLOR_ADDALPHA, 0x98a098}, {D3DTOP_MODULATEINVALPHA_ADDCOLOR, 0xd0a070},
        {D3DTOP_MODULATEINVCOLOR_ADDALPHA, 0x88a0c8}, {D3DTOP_MULTIPLYADD, 0x98a098}, {D3DTOP_LERP, 0x706050},
    };
    fresh();
    TEXTURE(0, plain(0x80c08040)), STATE(TEXTUREFACTOR, 0xc0808080), STAGE(0, COLORARG0, D3DTA_TFACTOR);
    for (int i = 0; i < COUNT(cases); i++) {
        STAGE(0, COLOROP, cases[i][0]), fill(0x40204060);
        if (!SHOWS(0x80000000 | cases[i][1])) printf("operation %lu\n", cases[i][0]);
    }
    STAGE(0, COLOROP, D3DTOP_DOTPRODUCT3), fill(0x40ff8080), SHOWS(0x80808080);
    STAGE(0, COLOROP, D3DTOP_SELECTARG1), STAGE(0, COLORARG1, D3DTA_TEXTURE | D3DTA_COMPLEMENT);
    STAGE(0, ALPHAOP, D3DTOP_MODULATE), fill(0x40204060), SHOWS(0x203f7fbf);
    STAGE(0, COLORARG1, D3DTA_DIFFUSE | D3DTA_ALPHAREPLICATE), fill(0x40204060), SHOWS(0x20404040);
    STAGE(0, COLORARG1, D3DTA_CONSTANT), STAGE(0, CONSTANT, 0x123456), fill(WHITE), SHOWS(0x80123456);
}

static void cascade(void) {
    fresh();
    fill(0x80123456), SHOWS(0x80123456);
    STATE(SPECULARENABLE, TRUE), draw_like((Vertex){0, 0, .5, {}, RED, 0x80}, 0), SHOWS(0xffff0080);
    STATE(SPECULARENABLE, FALSE);
    for (int stage = 0; stage < 8; stage++) {
        TEXTURE(stage, plain(BLACK | 1 << stage | 0x1000));
        STAGE(stage, COLOROP, D3DTOP_ADD), STAGE(stage, TEXCOORDINDEX, 0);
    }
    fill(BLACK), SHOWS(0xff0080ff);
    STAGE(2, COLOROP, D3DTOP_DISABLE);
    STAGE(0, RESULTARG, D3DTA_TEMP), STAGE(1, COLORARG1, D3DTA_TEMP), fill(0xff400000), SHOWS(0xff801001);
    UNLESS_WINE("it has no premodulation") {
        fresh();
        TEXTURE(0, plain(0xffff8000)), TEXTURE(1, plain(0xff808080)), STAGE(0, COLOROP, D3DTOP_PREMODULATE);
        STAGE(1, COLOROP, D3DTOP_SELECTARG2), fill(WHITE), SHOWS(0xff804000);
    }
}

static void bumps(void) {
    fresh();
    TEXTURE(0, texture_of(D3DFMT_X8L8V8U8, &(DWORD){0x0080c040}, 4)), TEXTURE(1, grid());
    STAGE(0, COLOROP, D3DTOP_BUMPENVMAP), STAGE(1, COLOROP, D3DTOP_SELECTARG1), STAGE(1, TEXCOORDINDEX, 0);
    STAGE(0, BUMPENVMAT01, bits(1)), STAGE(0, BUMPENVMAT10, bits(-.5));
    sample_at(.1, .1, 0), SHOWS(BLACK | GRID(1, 2));
    STAGE(0, COLOROP, D3DTOP_BUMPENVMAPLUMINANCE), STAGE(0, BUMPENVLSCALE, bits(.5)), STAGE(0, BUMPENVLOFFSET, bits(.25));
    sample_at(.1, .1, 0), SHOWS(0xff2b5540);
}

static void addressing(void) {
    static const DWORD cases[][3] = {{D3DTADDRESS_WRAP, GRID(1, 0), GRID(2, 0)},
                                     {D3DTADDRESS_MIRROR, GRID(2, 0), GRID(1, 0)},
                                     {D3DTADDRESS_CLAMP, GRID(3, 0), GRID(0, 0)},
                                     {D3DTADDRESS_BORDER, 0x12345678, 0x12345678},
                                     {D3DTADDRESS_MIRRORONCE, GRID(3, 0), GRID(1, 0)}};
    fresh();
    TEXTURE(0, grid()), SAMPLER(0, BORDERCOLOR, 0x12345678);
    for (int i = 0; i < COUNT(cases); i++) {
        SAMPLER(0, ADDRESSU, cases[i][0]);
        sample_at(1.3, .1, 0), SHOWS(cases[i][1]), sample_at(-.3, .1, 0), SHOWS(cases[i][2]);
    }
    SAMPLER(0, MAGFILTER, D3DTEXF_LINEAR), sample_at(.25, .125, 0), SHOWS(0xc02b0080);
    SAMPLER(0, MINFILTER, D3DTEXF_ANISOTROPIC), SAMPLER(0, MAXANISOTROPY, 4), sample_at(.375, .375, 0), SHOWS(GRID(1, 1));
}

static void mipmaps(void) {
    static const D3DCOLOR levels[] = {RED, GREEN, BLUE, WHITE};
    IDirect3DTexture9 *texture;
    fresh();
    DEVICE(CreateTexture, 64, 64, 4, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED, &texture, NULL);
    for (int level = 0; level < 4; level++) paint(texture, level, levels[level]);
    TEXTURE(0, texture), fill(WHITE), SHOWS(RED);
    SAMPLER(0, MIPFILTER, D3DTEXF_POINT), fill(WHITE), SHOWS(GREEN);
    SAMPLER(0, MIPMAPLODBIAS, bits(1)), fill(WHITE), SHOWS(BLUE), SAMPLER(0, MIPMAPLODBIAS, 0);
    SAMPLER(0, MAXMIPLEVEL, 3), fill(WHITE), SHOWS(WHITE), SAMPLER(0, MAXMIPLEVEL, 0);
    CHECK_EQ(CALL(texture, SetLOD, 2), 0), fill(WHITE), SHOWS(BLUE);
}

static void half_pixel(void) {
    const float fan[4][6] = {{3.5, 3.5, 0, 1, 0, 0}, {7.5, 3.5, 0, 1, 1, 0}, {7.5, 7.5, 0, 1, 1, 1}, {3.5, 7.5, 0, 1, 0, 1}};
    const float whole[4][6] = {{10, 10, 0, 1}, {12, 10, 0, 1}, {12, 12, 0, 1}, {10, 12, 0, 1}};
    fresh();
    TEXTURE(0, grid()), SAMPLER(0, MINFILTER, D3DTEXF_LINEAR), SAMPLER(0, MAGFILTER, D3DTEXF_LINEAR);
    DEVICE(SetFVF, D3DFVF_XYZRHW | D3DFVF_TEX1);
    DEVICE(DrawPrimitiveUP, D3DPT_TRIANGLEFAN, 2, fan, sizeof *fan), TEXTURE(0, NULL);
    DEVICE(DrawPrimitiveUP, D3DPT_TRIANGLEFAN, 2, whole, sizeof *whole), look();
    for (int i = 0; i < 16; i++) PIXEL(4 + i % 4, 4 + i / 4, GRID(i % 4, i / 4));
    PIXEL(3, 4, BLACK), PIXEL(8, 7, BLACK);
    PIXEL(10, 10, WHITE), PIXEL(11, 11, WHITE), PIXEL(12, 11, BLACK), PIXEL(11, 12, BLACK), PIXEL(9, 10, BLACK);
}

int main(void) {
    operations(), cascade(), bumps(), addressing(), mipmaps(), half_pixel();
    return DONE();
}
