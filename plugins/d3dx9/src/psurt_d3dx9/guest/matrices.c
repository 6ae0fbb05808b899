/* Matrices. Vectors are rows, so the left matrix of a product acts first. */
#include "maths.h"

#define RESULT(...) return *out = (Matrix){{__VA_ARGS__}}, out

INLINE int is_affine(const Matrix *m) {
    const unsigned *bits = (const unsigned *)m;
    return !(bits[3] | bits[7] | bits[11]) && bits[15] == 0x3F800000;
}

Matrix *API D3DXMatrixMultiply(Matrix *out, const Matrix *a, const Matrix *b) {
    Matrix copy;
    if (out == b) copy = *b, b = &copy;
    /* Most products are of two affine matrices, which need little more than half of the arithmetic. */
    if (is_affine(a) && is_affine(b)) {
        EACH(i, 4) {
            float x = a->m[i][0], y = a->m[i][1], z = a->m[i][2];
            EACH(j, 3) {
                float sum = x * b->m[0][j] + y * b->m[1][j] + z * b->m[2][j];
                out->m[i][j] = i == 3 ? sum + b->m[3][j] : sum;
            }
            out->m[i][3] = i == 3;
        }
        return out;
    }
    EACH(i, 4) {
        float x = a->m[i][0], y = a->m[i][1], z = a->m[i][2], w = a->m[i][3];
        EACH(j, 4) out->m[i][j] = x * b->m[0][j] + y * b->m[1][j] + z * b->m[2][j] + w * b->m[3][j];
    }
    return out;
}

Matrix *API D3DXMatrixTranspose(Matrix *out, const Matrix *in) {
    const unsigned (*from)[4] = (const void *)in;
    unsigned (*to)[4] = (void *)out;
    EACH(i, 4) EACH(j, i + 1) {
        unsigned below = from[i][j], above = from[j][i];
        to[i][j] = above, to[j][i] = below;
    }
    return out;
}

Matrix *API D3DXMatrixMultiplyTranspose(Matrix *out, const Matrix *a, const Matrix *b) {
    return D3DXMatrixTranspose(out, D3DXMatrixMultiply(out, a, b));
}

/* The six minors of two rows. */
typedef struct { float xy, xz, xw, yz, yw, zw; } Minors;

INLINE Minors minors(const float *a, const float *b) {
    return (Minors){a[0] * b[1] - a[1] * b[0], a[0] * b[2] - a[2] * b[0], a[0] * b[3] - a[3] * b[0],
                    a[1] * b[2] - a[2] * b[1], a[1] * b[3] - a[3] * b[1], a[2] * b[3] - a[3] * b[2]};
}

INLINE float expand(Minors t, Minors b) {
    return t.xy * b.zw - t.xz * b.yw + t.xw * b.yz + t.yz * b.xw - t.yw * b.xz + t.zw * b.xy;
}

INLINE void set_cofactors(Matrix *out, int j, const float *r, Minors o, float scale) {
    out->m[0][j] = (r[1] * o.zw - r[2] * o.yw + r[3] * o.yz) * scale;
    out->m[1][j] = (r[2] * o.xw - r[0] * o.zw - r[3] * o.xz) * scale;
    out->m[2][j] = (r[0] * o.yw - r[1] * o.xw + r[3] * o.xy) * scale;
    out->m[3][j] = (r[1] * o.xz - r[0] * o.yz - r[2] * o.xy) * scale;
}

float API D3DXMatrixDeterminant(const Matrix *in) { return expand(minors(in->m[0], in->m[1]), minors(in->m[2], in->m[3])); }

Matrix *API D3DXMatrixInverse(Matrix *out, float *determinant, const Matrix *in) {
    Matrix copy;
    if (out == in) copy = *in, in = &copy;
    Minors top = minors(in->m[0], in->m[1]), bottom = minors(in->m[2], in->m[3]);
    float volume = expand(top, bottom);
    if (!volume) return 0;
    if (determinant) *determinant = volume;
    float scale = 1 / volume;
    set_cofactors(out, 0, in->m[1], bottom, scale), set_cofactors(out, 1, in->m[0], bottom, -scale);
    set_cofactors(out, 2, in->m[3], top, scale), set_cofactors(out, 3, in->m[2], top, -scale);
    return out;
}

Matrix *API D3DXMatrixScaling(Matrix *out, float x, float y, float z) { RESULT({x}, {0, y}, {0, 0, z}, {0, 0, 0, 1}); }
Matrix *API D3DXMatrixTranslation(Matrix *out, float x, float y, float z) { RESULT({1}, {0, 1}, {0, 0, 1}, {x, y, z, 1}); }

Matrix *API D3DXMatrixRotationX(Matrix *out, float angle) {
    float s = sine(angle), c = cosine(angle);
    RESULT({1}, {0, c, s}, {0, -s, c}, {0, 0, 0, 1});
}

Matrix *API D3DXMatrixRotationY(Matrix *out, float angle) {
    float s = sine(angle), c = cosine(angle);
    RESULT({c, 0, -s}, {0, 1}, {s, 0, c}, {0, 0, 0, 1});
}

Matrix *API D3DXMatrixRotationZ(Matrix *out, float angle) {
    float s = sine(angle), c = cosine(angle);
    RESULT({c, s}, {-s, c}, {0, 0, 1}, {0, 0, 0, 1});
}

Matrix *API D3DXMatrixRotationAxis(Matrix *out, const Vector3 *axis, float angle) {
    float c = cosine(angle);
    Vector3 v = unit3(*axis), s = times3(v, sine(angle)), t = times3(v, 1 - c);
    RESULT({t.x * v.x + c, t.x * v.y + s.z, t.x * v.z - s.y}, {t.y * v.x - s.z, t.y * v.y + c, t.y * v.z + s.x},
           {t.z * v.x + s.y, t.z * v.y - s.x, t.z * v.z + c}, {0, 0, 0, 1});
}

Matrix *API D3DXMatrixRotationYawPitchRoll(Matrix *out, float yaw, float pitch, float roll) {
    float sy = sine(yaw), cy = cosine(yaw), sp = sine(pitch), cp = cosine(pitch), sr = sine(roll), cr = cosine(roll);
    RESULT({cr * cy + sr * sp * sy, sr * cp, sr * sp * cy - cr * sy}, {cr * sp * sy - sr * cy, cr * cp, sr * sy + cr * sp * cy},
           {cp * sy, -sp, cp * cy}, {0, 0, 0, 1});
}

Matrix *API D3DXMatrixRotationQuaternion(Matrix *out, const Quaternion *in) {
    Quaternion q = *in;
    float x = q.x + q.x, y = q.y + q.y, z = q.z + q.z, xx = x * q.x, yy = y * q.y, zz = z * q.z;
    float xy = x * q.y, xz = x * q.z, yz = y * q.z, xw = x * q.w, yw = y * q.w, zw = z * q.w;
    RESULT({1 - yy - zz, xy + zw, xz - yw}, {xy - zw, 1 - xx - zz, yz + xw}, {xz + yw, yz - xw, 1 - xx - yy}, {0, 0, 0, 1});
}

/* Makes a linear map leave `centre` where it is. */
static void hold_still(Matrix *m, const Vector3 *centre) {
    EACH(j, 3) m->m[3][j] = (&centre->x)[j] - dot3(*centre, (Vector3){m->m[0][j], m->m[1][j], m->m[2][j]});
}

Matrix *API D3DXMatrixTransformation(Matrix *out, const Vector3 *scaling_centre, const Quaternion *scaling_rotation,
                                     const Vector3 *scaling, const Vector3 *rotation_centre, const Quaternion *rotation,
                                     const Vector3 *translation) {
    Matrix m = IDENTITY, turn, back;
    if (scaling) {
        m.m[0][0] = scaling->x, m.m[1][1] = scaling->y, m.m[2][2] = scaling->z;
        if (scaling_rotation) {
            D3DXMatrixTranspose(&back, D3DXMatrixRotationQuaternion(&turn, scaling_rotation));
            D3DXMatrixMultiply(&m, D3DXMatrixMultiply(&back, &back, &m), &turn);
        }
        if (scaling_centre) hold_still(&m, scaling_centre);
    }
    if (rotation) {
        D3DXMatrixRotationQuaternion(&turn, rotation);
        if (rotation_centre) hold_still(&turn, rotation_centre);
        D3DXMatrixMultiply(&m, &m, &turn);
    }
    if (translation) EACH(j, 3) m.m[3][j] += (&translation->x)[j];
    return *out = m, out;
}

Matrix *API D3DXMatrixAffineTransformation(Matrix *out, float scaling, const Vector3 *centre, const Quaternion *rotation,
                                           const Vector3 *translation) {
    return D3DXMatrixTransformation(out, 0, 0, &(Vector3){scaling, scaling, scaling}, centre, rotation, translation);
}

#define IN_SPACE(v, z) ((v) ? &(Vector3){(v)->x, (v)->y, z} : 0)
#define ABOUT_Z(angle) ((angle) ? &(Quaternion){0, 0, sine(angle / 2), cosine(angle / 2)} : 0)

Matrix *API D3DXMatrixTransformation2D(Matrix *out, const Vector2 *scaling_centre, float scaling_rotation, const Vector2 *scaling,
                                       const Vector2 *rotation_centre, float rotation, const Vector2 *translation) {
    return D3DXMatrixTransformation(out, IN_SPACE(scaling_centre, 0), ABOUT_Z(scaling_rotation), IN_SPACE(scaling, 1),
                                    IN_SPACE(rotation_centre, 0), ABOUT_Z(rotation), IN_SPACE(translation, 0));
}

Matrix *API D3DXMatrixAffineTransformation2D(Matrix *out, float scaling, const Vector2 *centre, float rotation,
                                             const Vector2 *translation) {
    return D3DXMatrixTransformation2D(out, 0, 0, &(Vector2){scaling, scaling}, centre, rotation, translation);
}

unsigned API D3DXMatrixDecompose(Vector3 *scale, Quaternion *rotation, Vector3 *translation, const Matrix *in) {
    if (!scale || !rotation || !translation || !in) return D3DERR_INVALIDCALL;
    Matrix m = *in;
    float length[3];
    int longest = 0;
    for (int i = 0; i < 3; i++) {
        length[i] = square_root(dot3(row3(&m, i), row3(&m, i)));
        if (length[i] > length[longest]) longest = i;
    }
    /* No rotation is a mirror, so one of the scales has to be. */
    if (dot3(cross(row3(&m, 0), row3(&m, 1)), row3(&m, 2)) < 0) length[longest] = -length[longest];
    *scale = (Vector3){length[0], length[1], length[2]}, *translation = row3(&m, 3);
    if (!length[0] || !length[1] || !length[2]) return D3DERR_INVALIDCALL;
    for (int i = 0; i < 3; i++) *(Vector3 *)m.m[i] = times3(row3(&m, i), 1 / length[i]);
    D3DXQuaternionRotationMatrix(rotation, &m);
    return S_OK;
}

/* diagonal * I - p (x) v */
static Matrix *minus_outer_product(Matrix *out, float diagonal, Plane p, Vector4 v) {
    EACH(i, 4) EACH(j, 4) out->m[i][j] = (i == j ? diagonal : 0) - (&p.x)[i] * (&v.x)[j];
    return out;
}

Matrix *API D3DXMatrixReflect(Matrix *out, const Plane *plane) {
    Plane p = unit_plane(*plane);
    return minus_outer_product(out, 1, p, with_w(times3(xyz(p), 2), 0));
}

Matrix *API D3DXMatrixShadow(Matrix *out, const Vector4 *light, const Plane *plane) {
    Plane p = unit_plane(*plane);
    return minus_outer_product(out, dot4(p, *light), p, *light);
}

/* `hand` is the sign of z in front of the camera. */
static Matrix *look_at(Matrix *out, float hand, Vector3 eye, Vector3 at, Vector3 up) {
    Vector3 z = times3(unit3(minus3(at, eye)), hand), x = unit3(cross(up, z)), y = cross(z, x);
    RESULT({x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}, {-dot3(x, eye), -dot3(y, eye), -dot3(z, eye), 1});
}

INLINE Matrix *orthographic(Matrix *out, float hand, float w, float h, float x, float y, float near, float far) {
    RESULT({2 / w}, {0, 2 / h}, {0, 0, hand / (far - near)}, {x, y, near / (near - far), 1});
}

INLINE Matrix *perspective(Matrix *out, float hand, float x_scale, float y_scale, float x, float y, float near, float far) {
    RESULT({x_scale}, {0, y_scale}, {x, y, hand * far / (far - near), hand}, {0, 0, near * far / (near - far)});
}

#define CAMERAS(side, hand) \
    Matrix *API D3DXMatrixLookAt##side(Matrix *out, const Vector3 *eye, const Vector3 *at, const Vector3 *up) { \
        return look_at(out, hand, *eye, *at, *up); \
    } \
    Matrix *API D3DXMatrixOrtho##side(Matrix *out, float w, float h, float near, float far) { \
        return orthographic(out, hand, w, h, 0, 0, near, far); \
    } \
    Matrix *API D3DXMatrixOrthoOffCenter##side(Matrix *out, float l, float r, float b, float t, float near, float far) { \
        return orthographic(out, hand, r - l, t - b, (l + r) / (l - r), (t + b) / (b - t), near, far); \
    } \
    Matrix *API D3DXMatrixPerspective##side(Matrix *out, float w, float h, float near, float far) { \
        return perspective(out, hand, 2 * near / w, 2 * near / h, 0, 0, near, far); \
    } \
    Matrix *API D3DXMatrixPerspectiveFov##side(Matrix *out, float angle, float aspect, float near, float far) { \
        float scale = cosine(angle / 2) / sine(angle / 2); \
        return perspective(out, hand, scale / aspect, scale, 0, 0, near, far); \
    } \
    Matrix *API D3DXMatrixPerspectiveOffCenter##side(Matrix *out, float l, float r, float b, float t, float near, float far) { \
        float x = hand * (l + r) / (l - r), y = hand * (t + b) / (b - t); \
        return perspective(out, hand, 2 * near / (r - l), 2 * near / (t - b), x, y, near, far); \
    }

CAMERAS(LH, 1)
CAMERAS(RH, -1)
