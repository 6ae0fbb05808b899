/* Each function is run on fixed pseudo-random arguments. The expected sums of its results were measured under Wine. */
#include <initguid.h>
#include <math.h>
#include "device.h"

#define NAMED(function) #function, function
#define CLOSE(actual, expected) (CHECK(fabs((actual) - (expected)) <= 1e-3 * (1 + fabs(expected))) || printf("    got %.6g\n", (double)(actual)))
#define V(...) (&(D3DXVECTOR3){__VA_ARGS__})

/* Arguments: float, vector, normal, quaternion, matrix, affine matrix, rotation, viewport, or a digit. */
static const struct { const char *name; void *function; int results; const char *arguments; double sum; } CASES[] = {
    {NAMED(D3DXColorAdjustContrast), 4, "vf", 33.3218},
    {NAMED(D3DXColorAdjustSaturation), 4, "vf", 1.96187},
    {NAMED(D3DXMatrixAffineTransformation), 16, "fvqv", -59.8257},
    {NAMED(D3DXMatrixAffineTransformation2D), 16, "fvfv", 26.0466},
    {NAMED(D3DXMatrixInverse), 16, "0m", -112.231},
    {NAMED(D3DXMatrixLookAtLH), 16, "vvv", 72.7438},
    {NAMED(D3DXMatrixLookAtRH), 16, "vvv", -64.2101},
    {NAMED(D3DXMatrixMultiply), 16, "mm", -58.053},
    {NAMED(D3DXMatrixMultiply), 16, "aa", 7.3978},
    {NAMED(D3DXMatrixMultiplyTranspose), 16, "ma", 29.1212},
    {NAMED(D3DXMatrixOrthoLH), 16, "ffff", 135.307},
    {NAMED(D3DXMatrixOrthoRH), 16, "ffff", 516.267},
    {NAMED(D3DXMatrixOrthoOffCenterLH), 16, "ffffff", 590.294},
    {NAMED(D3DXMatrixOrthoOffCenterRH), 16, "ffffff", 941.004},
    {NAMED(D3DXMatrixPerspectiveFovLH), 16, "ffff", 74.4593},
    {NAMED(D3DXMatrixPerspectiveFovRH), 16, "ffff", 416.213},
    {NAMED(D3DXMatrixPerspectiveLH), 16, "ffff", 124.446},
    {NAMED(D3DXMatrixPerspectiveRH), 16, "ffff", 466.2},
    {NAMED(D3DXMatrixPerspectiveOffCenterLH), 16, "ffffff", 151.907},
    {NAMED(D3DXMatrixPerspectiveOffCenterRH), 16, "ffffff", 144.976},
    {NAMED(D3DXMatrixReflect), 16, "v", 51.7697},
    {NAMED(D3DXMatrixRotationAxis), 16, "vf", 66.2174},
    {NAMED(D3DXMatrixRotationQuaternion), 16, "q", 23.1034},
    {NAMED(D3DXMatrixRotationX), 16, "f", 67.5325},
    {NAMED(D3DXMatrixRotationY), 16, "f", 69.7935},
    {NAMED(D3DXMatrixRotationZ), 16, "f", 79.4404},
    {NAMED(D3DXMatrixRotationYawPitchRoll), 16, "fff", 53.2426},
    {NAMED(D3DXMatrixScaling), 16, "fff", 23.3423},
    {NAMED(D3DXMatrixShadow), 16, "vv", 103.582},
    {NAMED(D3DXMatrixTransformation), 16, "vqvvqv", -117.668},
    {NAMED(D3DXMatrixTransformation), 16, "00v0q0", 46.3666},
    {NAMED(D3DXMatrixTransformation2D), 16, "vfvvfv", 72.2151},
    {NAMED(D3DXMatrixTransformation2D), 16, "0fv0f0", 67.7655},
    {NAMED(D3DXMatrixTranslation), 16, "fff", 55.9632},
    {NAMED(D3DXMatrixTranspose), 16, "m", 79.5693},
    {NAMED(D3DXPlaneFromPointNormal), 4, "vv", -23.8792},
    {NAMED(D3DXPlaneFromPoints), 4, "vvv", 2.17089},
    {NAMED(D3DXPlaneIntersectLine), 3, "vvv", 8.18774},
    {NAMED(D3DXPlaneNormalize), 4, "v", 2.94264},
    {NAMED(D3DXPlaneTransform), 4, "vm", 25.0156},
    {NAMED(D3DXQuaternionBaryCentric), 4, "qqqff", -2.07853},
    {NAMED(D3DXQuaternionExp), 4, "v", -4.01241},
    {NAMED(D3DXQuaternionInverse), 4, "v", 0.723084},
    {NAMED(D3DXQuaternionLn), 4, "q", -1.86971},
    {NAMED(D3DXQuaternionMultiply), 4, "vv", -7.08801},
    {NAMED(D3DXQuaternionNormalize), 4, "v", 2.47676},
    {NAMED(D3DXQuaternionRotationAxis), 4, "vf", 11.7169},
    {NAMED(D3DXQuaternionRotationMatrix), 4, "r", 5.49301},
    {NAMED(D3DXQuaternionRotationYawPitchRoll), 4, "fff", 4.16342},
    {NAMED(D3DXQuaternionSlerp), 4, "qqf", 2.27538},
    {NAMED(D3DXQuaternionSquad), 4, "qqqqf", -6.59565},
    {NAMED(D3DXVec3Project), 3, "vpmaa", 2860.21},
    {NAMED(D3DXVec3Project), 3, "v0m00", -22.4867},
    {NAMED(D3DXVec3Unproject), 3, "vpmaa", 82.4081},
    {NAMED(D3DXVec4Cross), 4, "vvv", -17.9026},
    {NAMED(D3DXVec4Transform), 4, "vm", 25.0156},
    {NAMED(D3DXSHAdd), 9, "3mm", 4.98811},
    {NAMED(D3DXSHScale), 9, "3mf", 7.51187},
    {NAMED(D3DXSHEvalDirection), 36, "6n", 5.78368},
    {NAMED(D3DXSHRotate), 36, "6rm", -73.5246},
    {NAMED(D3DXSHRotateZ), 36, "6fm", -18.4729},
    {NAMED(D3DXSHMultiply2), 4, "mm", 4.36007},
    {NAMED(D3DXSHMultiply3), 9, "mm", 3.66159},
    {NAMED(D3DXSHMultiply4), 16, "mm", 20.2434},
    {NAMED(D3DXVec2BaryCentric), 2, "vvvff", -10.1207},
    {NAMED(D3DXVec2CatmullRom), 2, "vvvvf", 15.5027},
    {NAMED(D3DXVec2Hermite), 2, "vvvvf", 87.865},
    {NAMED(D3DXVec2Normalize), 2, "v", 0.573803},
    {NAMED(D3DXVec3BaryCentric), 3, "vvvff", -9.9155},
    {NAMED(D3DXVec3CatmullRom), 3, "vvvvf", 69.4803},
    {NAMED(D3DXVec3Hermite), 3, "vvvvf", 211.784},
    {NAMED(D3DXVec3Normalize), 3, "v", 0.421144},
    {NAMED(D3DXVec4BaryCentric), 4, "vvvff", -28.0572},
    {NAMED(D3DXVec4CatmullRom), 4, "vvvvf", -3.32335},
    {NAMED(D3DXVec4Hermite), 4, "vvvvf", 136.989},
    {NAMED(D3DXVec4Normalize), 4, "v", 2.47676},
    {NAMED(D3DXVec2Transform), 4, "vm", 25.0593},
    {NAMED(D3DXVec2TransformCoord), 2, "vm", 6.50787},
    {NAMED(D3DXVec2TransformNormal), 2, "vm", 9.25136},
    {NAMED(D3DXVec3Transform), 4, "vm", 24.9246},
    {NAMED(D3DXVec3TransformCoord), 3, "vm", -29.5327},
    {NAMED(D3DXVec3TransformNormal), 3, "vm", 7.51557},
};

static unsigned seed;
static float random_float(void) { return ((seed = seed * 1664525 + 1013904223) >> 8) / 4194304.f - 2; }

static double weighted(const float *values, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) sum += values[i] * (1 + i * .37);
    return sum;
}

static DWORD make_argument(char kind, float *room) {
    static D3DVIEWPORT9 port = {10, 20, 640, 480, .25, .75};
    for (int i = 0; i < 36; i++) room[i] = random_float();
    if (kind == 'q') D3DXQuaternionNormalize((void *)room, (void *)room);
    if (kind == 'n') D3DXVec3Normalize((void *)room, (void *)room);
    if (kind == 'r') D3DXMatrixRotationYawPitchRoll((void *)room, 2 * room[0], 2 * room[1], 2 * room[2]);
    if (kind == 'a') room[3] = room[7] = room[11] = 0, room[15] = 1;
    return kind == 'f' ? *(DWORD *)room : kind == 'p' ? (DWORD)&port : kind <= '9' ? kind - '0' : (DWORD)room;
}

/* With `alias`, the output is that argument. */
static double run(int index, int alias) {
    double sum = 0;
    seed = 7;
    for (int round = 0; round < 6; round++) {
        float room[7][36], *out = room[alias < 0 ? 6 : alias];
        struct { DWORD words[7]; } list = {{(DWORD)out}};
        for (int i = 0; CASES[index].arguments[i]; i++) list.words[i + 1] = make_argument(CASES[index].arguments[i], room[i]);
        float *result;
        __asm__ volatile("mov %%esp, %%ebx; .irp at,24,20,16,12,8,4,0; push \\at(%%esi); .endr; call *%%edi; mov %%ebx, %%esp"
                         : "=a"(result) : "S"(&list), "D"(CASES[index].function) : "ebx", "ecx", "edx", "memory", "st", "st(1)",
                           "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)");
        sum += result == out ? weighted(out, CASES[index].results) : NAN;
    }
    return sum;
}

static void results_and_aliasing(void) {
    for (int i = 0; i < ARRAYSIZE(CASES); i++)
        for (int alias = -1; alias < (int)strlen(CASES[i].arguments); alias++) {
            if (alias >= 0 && (!strchr("vqmar", CASES[i].arguments[alias]) || getenv("PSURT_TEST_WINE"))) continue;
            double sum = run(i, alias);
            if (!CHECK(fabs(sum - CASES[i].sum) <= 2e-4 * (10 + fabs(sum))))
                printf("%s gives %.6g, with alias %d\n", CASES[i].name, sum, alias);
        }
}

static void arrays_agree_with_single_calls(void) {
    typedef void *WINAPI One(void *, const void *, const void *), *WINAPI Many(void *, UINT, const void *, UINT, const void *, UINT);
#define BOTH(name) {(One *)name, (Many *)name##Array}
    struct { One *one; Many *many; } forms[] = {
        BOTH(D3DXVec2Transform), BOTH(D3DXVec2TransformCoord), BOTH(D3DXVec2TransformNormal), BOTH(D3DXVec3Transform),
        BOTH(D3DXVec3TransformCoord), BOTH(D3DXVec3TransformNormal), BOTH(D3DXVec4Transform), BOTH(D3DXPlaneTransform)};
    static float in[200][5], out[200][5], expected[200][5];
    D3DXMATRIX m = {.m = {{1, 2, 3, .1}, {4, 5, 6, .2}, {7, 8, 9, .3}, {1, 3, 5, 4}}};
    for (int form = 0; form < ARRAYSIZE(forms); form++)
        for (int count = 3; count < 200; count += 190) {
            for (int i = 0; i < 1000; i++) in[i / 5][i % 5] = out[i / 5][i % 5] = expected[i / 5][i % 5] = random_float();
            for (int i = 0; i < count; i++) forms[form].one(expected[i], in[i], &m);
            CHECK_EQ(forms[form].many(out, 20, in, 20, &m, count), out);
            forms[form].many(in, 20, in, 20, &m, count);
            CLOSE(weighted(*out, 1000), weighted(*expected, 1000));
            CLOSE(weighted(*in, 1000), weighted(*expected, 1000));
        }
    D3DVIEWPORT9 port = {10, 20, 640, 480, .25, .75};
    D3DXVECTOR3 points[2] = {{1, 2, 30}, {-3, 1, 9}}, screen[2], one;
    D3DXMatrixPerspectiveFovLH(&m, 1, 1.5, 1, 100);
    D3DXVec3ProjectArray(screen, 12, points, 12, &port, &m, NULL, NULL, 2);
    D3DXVec3Project(&one, points + 1, &port, &m, NULL, NULL);
    CLOSE(weighted(&screen[1].x, 3), weighted(&one.x, 3));
    D3DXVec3UnprojectArray(screen, 12, screen, 12, &port, &m, NULL, NULL, 2);
    CLOSE(weighted(&screen[0].x, 6), weighted(&points[0].x, 6));
}

static void matrices_and_quaternions(void) {
    D3DXMATRIX m = {.m = {{2}, {0, 3}, {0, 0, 4}, {1, 1, 1, 1}}}, out;
    D3DXQUATERNION q, back, keys[4], a, b, c;
    D3DXVECTOR3 scale, move;
    float number;
    CLOSE(D3DXMatrixDeterminant(&m), 24);
    CHECK(D3DXMatrixInverse(&out, &number, &m) && number == 24);
    m._22 = 0;
    CHECK(!D3DXMatrixInverse(&out, NULL, &m));
    INVALID(D3DXMatrixDecompose(&scale, &back, &move, &m));
    D3DXMatrixTransformation(&m, NULL, NULL, V(2, 3, 4), NULL, D3DXQuaternionRotationAxis(&q, V(1, 2, 3), 1), V(5, 6, 7));
    OK(D3DXMatrixDecompose(&scale, &back, &move, &m));
    CLOSE(scale.y, 3), CLOSE(move.z, 7), CLOSE(weighted(&back.x, 4), weighted(&q.x, 4));
    D3DXQuaternionToAxisAngle(&q, &scale, &number);
    CLOSE(number, 1), CLOSE(scale.x, q.x);
    CHECK(D3DXVec3Normalize(&scale, V(0, 0, 0))->x == 0);
    for (int i = 0; i < 4; i++) D3DXQuaternionRotationYawPitchRoll(keys + i, i * i, .3 * i, 1);
    D3DXQuaternionSquadSetup(&a, &b, &c, keys, keys + 1, keys + 2, keys + 3);
    CLOSE(weighted(&a.x, 4) + 2 * weighted(&b.x, 4) + 3 * weighted(&c.x, 4), 1.039);
    CLOSE(D3DXFresnelTerm(.5, 1.5), .089187);
}

static void half_floats(void) {
    float reals[] = {0, 1, -2.5, 65504, 6.1035156e-5, 5.9604645e-8, 65536, 1e30, 1e-10}, back[9];
    WORD expected[] = {0, 0x3c00, 0xc100, 0x7bff, 0x400, 1, 0x7c00, 0x7fff, 0}, halves[9];
    D3DXFloat16To32Array(back, D3DXFloat32To16Array((void *)halves, reals, 9), 9);
    for (int i = 0; i < 9; i++) CHECK_EQ(halves[i], expected[i]), CHECK(back[i] == (i == 7 ? 131008 : i == 8 ? 0 : reals[i]));
}

static void the_matrix_stack(void) {
    ID3DXMatrixStack *stack, *same;
    OK(D3DXCreateMatrixStack(0, &stack));
    DO(stack, QueryInterface, &IID_ID3DXMatrixStack, (void **)&same);
    CHECK_EQ(RELEASE(same), 1);
    for (int i = 0; i < 100; i++) DO(stack, Push), DO(stack, Translate, 1, 0, 0);
    DO(stack, ScaleLocal, 2, 2, 2), CLOSE(CALL(stack, GetTop)->_41, 100);
    DO(stack, Scale, 2, 2, 2), CLOSE(CALL(stack, GetTop)->_41, 200);
    DO(stack, RotateAxis, V(0, 0, 1), D3DX_PI / 2), CLOSE(CALL(stack, GetTop)->_42, 200);
    DO(stack, Pop), CLOSE(CALL(stack, GetTop)->_41, 99);
    for (int i = 0; i < 110; i++) DO(stack, Pop);
    CHECK(D3DXMatrixIsIdentity(CALL(stack, GetTop)));
    CHECK_EQ(RELEASE(stack), 0);
}

static void bounds_and_rays(void) {
    D3DXVECTOR3 points[] = {{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, {0, 0, -4}}, low, high;
    float u, v, distance;
    OK(D3DXComputeBoundingBox(points, 4, 12, &low, &high));
    CHECK(low.z == -4 && low.x == 0 && high.y == 4 && high.z == 0);
    CHECK(D3DXBoxBoundProbe(&low, &high, V(1, 1, 5), V(0, 0, -1)) && !D3DXBoxBoundProbe(&low, &high, V(1, 1, 5), V(0, 0, 1)));
    CHECK(!D3DXBoxBoundProbe(&low, &high, V(5, 1, 5), V(0, 0, -1)));
    OK(D3DXComputeBoundingSphere(points, 4, 12, &low, &distance));
    CLOSE(low.x, 1), CLOSE(distance, sqrt(11));
    INVALID(D3DXComputeBoundingSphere(NULL, 4, 12, &low, &distance));
    CHECK(D3DXSphereBoundProbe(points, 1, V(.5, 0, 5), V(0, 0, -3)) && !D3DXSphereBoundProbe(points, 1, V(.5, 0, 5), V(0, 0, 3)));
    CHECK(D3DXIntersectTri(points, points + 1, points + 2, V(1, 2, 6), V(0, 0, -2), &u, &v, &distance));
    CLOSE(u, .25), CLOSE(v, .5), CLOSE(distance, 3);
    CHECK(!D3DXIntersectTri(points, points + 1, points + 2, V(3, 2, 6), V(0, 0, -2), NULL, NULL, NULL));
}

static void vertex_formats(void) {
    struct { DWORD fvf, size, length; } cases[] = {
        {D3DFVF_XYZ, 12, 1}, {D3DFVF_XYZRHW | D3DFVF_DIFFUSE | D3DFVF_SPECULAR | D3DFVF_TEX1, 32, 4},
        {D3DFVF_XYZB3 | D3DFVF_LASTBETA_UBYTE4 | D3DFVF_NORMAL, 36, 4}, {D3DFVF_XYZB2 | D3DFVF_PSIZE, 24, 3},
        {D3DFVF_XYZ | D3DFVF_TEX3 | D3DFVF_TEXCOORDSIZE1(0) | D3DFVF_TEXCOORDSIZE4(2), 40, 4}};
    D3DVERTEXELEMENT9 elements[MAX_FVF_DECL_SIZE];
    DWORD fvf;
    for (int i = 0; i < ARRAYSIZE(cases); i++) {
        CHECK_EQ(D3DXGetFVFVertexSize(cases[i].fvf), cases[i].size);
        OK(D3DXDeclaratorFromFVF(cases[i].fvf, elements));
        CHECK_EQ(D3DXGetDeclLength(elements), cases[i].length);
        CHECK_EQ(D3DXGetDeclVertexSize(elements, 0), cases[i].size);
        OK(D3DXFVFFromDeclarator(elements, &fvf));
        CHECK_EQ(fvf, cases[i].fvf);
    }
    elements[1].Offset += 4;
    INVALID(D3DXFVFFromDeclarator(elements, &fvf));
    INVALID(D3DXDeclaratorFromFVF(D3DFVF_XYZB5, elements));
}

static void harmonic_lights(void) {
    float red[36], blue[36];
    OK(D3DXSHEvalDirectionalLight(6, V(.6, 0, .8), 1, 2, 3, red, NULL, blue));
    CLOSE(weighted(blue, 36), -65.7797);
    OK(D3DXSHEvalConeLight(6, V(.6, 0, .8), .5, 1, 2, 3, red, NULL, NULL));
    CLOSE(weighted(red, 36), -9.83168);
    OK(D3DXSHEvalSphericalLight(4, V(3, 1, 4), 2, 1, 2, 3, red, NULL, NULL));
    CLOSE(weighted(red, 16), -.759166);
    OK(D3DXSHEvalHemisphereLight(3, V(.6, 0, .8), (D3DXCOLOR){1, 1, 1}, (D3DXCOLOR){.25}, red, NULL, NULL));
    CLOSE(weighted(red, 9), 3.46841);
    CLOSE(D3DXSHDot(2, red, red), 12.37);
}

int main(void) {
    results_and_aliasing(), arrays_agree_with_single_calls(), matrices_and_quaternions(), half_floats();
    the_matrix_stack(), bounds_and_rays(), vertex_formats(), harmonic_lights();
    return DONE();
}
