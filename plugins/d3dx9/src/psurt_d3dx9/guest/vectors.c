/* Vectors: normalising, splines, transforming and projecting. */
#include "maths.h"

Vector2 *API D3DXVec2Normalize(Vector2 *out, const Vector2 *v) {
    float scale = inverse_length(v->x * v->x + v->y * v->y);
    return *out = (Vector2){v->x * scale, v->y * scale}, out;
}

Vector3 *API D3DXVec3Normalize(Vector3 *out, const Vector3 *v) { return *out = unit3(*v), out; }
Vector4 *API D3DXVec4Normalize(Vector4 *out, const Vector4 *v) { return *out = times4(*v, inverse_length(dot4(*v, *v))), out; }

Vector4 *API D3DXVec4Cross(Vector4 *out, const Vector4 *a, const Vector4 *b, const Vector4 *c) {
    float xy = b->x * c->y - b->y * c->x, xz = b->x * c->z - b->z * c->x, xw = b->x * c->w - b->w * c->x;
    float yz = b->y * c->z - b->z * c->y, yw = b->y * c->w - b->w * c->y, zw = b->z * c->w - b->w * c->z;
    *out = (Vector4){a->y * zw - a->z * yw + a->w * yz, a->z * xw - a->x * zw - a->w * xz,
                     a->x * yw - a->y * xw + a->w * xy, a->y * xz - a->x * yz - a->z * xy};
    return out;
}

static void *blend(int count, void *out, Vector4 by, const void *a, const void *b, const void *c, const void *d) {
    for (int i = 0; i < count; i++)
        ((float *)out)[i] = by.x * ((float *)a)[i] + by.y * ((float *)b)[i] + by.z * ((float *)c)[i] + by.w * ((float *)d)[i];
    return out;
}

INLINE Vector4 catmull_rom(float s) {
    return times4((Vector4){((2 - s) * s - 1) * s, (3 * s - 5) * s * s + 2, ((4 - 3 * s) * s + 1) * s, (s - 1) * s * s}, .5f);
}

INLINE Vector4 hermite(float s) {
    return (Vector4){(2 * s - 3) * s * s + 1, ((s - 2) * s + 1) * s, (3 - 2 * s) * s * s, (s - 1) * s * s};
}

#define SPLINES(n, V) \
    V *API D3DXVec##n##BaryCentric(V *out, const V *a, const V *b, const V *c, float f, float g) { \
        return blend(n, out, (Vector4){1 - f - g, f, g, 0}, a, b, c, c); \
    } \
    V *API D3DXVec##n##CatmullRom(V *out, const V *a, const V *b, const V *c, const V *d, float s) { \
        return blend(n, out, catmull_rom(s), a, b, c, d); \
    } \
    V *API D3DXVec##n##Hermite(V *out, const V *a, const V *a_tangent, const V *b, const V *b_tangent, float s) { \
        return blend(n, out, hermite(s), a, a_tangent, b, b_tangent); \
    }

SPLINES(2, Vector2)
SPLINES(3, Vector3)
SPLINES(4, Vector4)

/* As in maths/arrays.py. */
enum Kind { FULL, COORD, NORMAL };

/* Below this count, a loop here is quicker than a call to numpy. */
enum { LONG_ARRAY = 40 };

/* False if the arrays overlap in a way that only a loop gets right. */
int host_transform_array(void *out, unsigned out_stride, const void *in, unsigned in_stride, const Matrix *m,
                         unsigned count, int size, enum Kind kind);

INLINE float column(const float *v, const Matrix *m, int j, int size, enum Kind kind) {
    float sum = v[0] * m->m[0][j] + v[1] * m->m[1][j];
    if (size > 2) sum += v[2] * m->m[2][j];
    return size > 3 ? sum + v[3] * m->m[3][j] : kind == NORMAL ? sum : sum + m->m[3][j];
}

INLINE void *transform(void *out, const void *in, const Matrix *m, int size, enum Kind kind) {
    float result[4], scale = kind == COORD ? 1 / column(in, m, 3, size, kind) : 1;
    int count = kind == FULL ? 4 : size;
    EACH(j, count) result[j] = column(in, m, j, size, kind) * scale;
    EACH(j, count) ((float *)out)[j] = result[j];
    return out;
}

#define TRANSFORM(name, size, kind) \
    void *API name(void *out, const void *in, const Matrix *m) { return transform(out, in, m, size, kind); } \
    void *API name##Array(void *out, unsigned out_stride, const void *in, unsigned in_stride, const Matrix *m, unsigned count) { \
        if (count < LONG_ARRAY || !host_transform_array(out, out_stride, in, in_stride, m, count, size, kind)) \
            for (char *to = out; count--; to += out_stride, in += in_stride) transform(to, in, m, size, kind); \
        return out; \
    }

TRANSFORM(D3DXVec2Transform, 2, FULL)
TRANSFORM(D3DXVec2TransformCoord, 2, COORD)
TRANSFORM(D3DXVec2TransformNormal, 2, NORMAL)
TRANSFORM(D3DXVec3Transform, 3, FULL)
TRANSFORM(D3DXVec3TransformCoord, 3, COORD)
TRANSFORM(D3DXVec3TransformNormal, 3, NORMAL)
TRANSFORM(D3DXVec4Transform, 4, FULL)
TRANSFORM(D3DXPlaneTransform, 4, FULL)

/* From the object's space to clip space. Any of the matrices may be null. */
static void combine(Matrix *out, const Matrix *projection, const Matrix *view, const Matrix *world) {
    const Matrix *chain[] = {world, view, projection}, *so_far = 0;
    for (int i = 0; i < 3; i++)
        if (chain[i]) so_far = so_far ? D3DXMatrixMultiply(out, so_far, chain[i]) : chain[i];
    *out = so_far ? *so_far : IDENTITY;
}

Vector3 *API D3DXVec3Project(Vector3 *out, const Vector3 *in, const Viewport *port, const Matrix *projection,
                             const Matrix *view, const Matrix *world) {
    Vector4 v = with_w(*in, 1);
    if (world) D3DXVec4Transform(&v, &v, world);
    if (view) D3DXVec4Transform(&v, &v, view);
    if (projection) D3DXVec4Transform(&v, &v, projection);
    Vector3 p = times3(xyz(v), 1 / v.w);
    if (!port) return *out = p, out;
    *out = (Vector3){(int)port->x + (1 + p.x) * .5f * (int)port->width, (int)port->y + (1 - p.y) * .5f * (int)port->height,
                     port->min_z + p.z * (port->max_z - port->min_z)};
    return out;
}

Vector3 *API D3DXVec3ProjectArray(Vector3 *out, unsigned out_stride, const Vector3 *in, unsigned in_stride, const Viewport *port,
                                  const Matrix *projection, const Matrix *view, const Matrix *world, unsigned count) {
    Matrix m;
    combine(&m, projection, view, world);
    if (port) {
        float x = .5f * (int)port->width, y = .5f * (int)port->height;
        Matrix screen = {{{x}, {0, -y}, {0, 0, port->max_z - port->min_z}, {(int)port->x + x, (int)port->y + y, port->min_z, 1}}};
        D3DXMatrixMultiply(&m, &m, &screen);
    }
    return D3DXVec3TransformCoordArray(out, out_stride, in, in_stride, &m, count);
}

Vector3 *API D3DXVec3UnprojectArray(Vector3 *out, unsigned out_stride, const Vector3 *in, unsigned in_stride, const Viewport *port,
                                    const Matrix *projection, const Matrix *view, const Matrix *world, unsigned count) {
    Matrix m;
    combine(&m, projection, view, world);
    D3DXMatrixInverse(&m, 0, &m);
    if (port) {
        float x = 2.f / (int)port->width, y = -2.f / (int)port->height, z = 1 / (port->max_z - port->min_z);
        Matrix clip = {{{x}, {0, y}, {0, 0, z}, {-1 - (int)port->x * x, 1 - (int)port->y * y, -port->min_z * z, 1}}};
        D3DXMatrixMultiply(&m, &clip, &m);
    }
    return D3DXVec3TransformCoordArray(out, out_stride, in, in_stride, &m, count);
}

Vector3 *API D3DXVec3Unproject(Vector3 *out, const Vector3 *in, const Viewport *port, const Matrix *projection,
                               const Matrix *view, const Matrix *world) {
    return D3DXVec3UnprojectArray(out, 0, in, 0, port, projection, view, world, 1);
}
