/* D3DX's types. Every function reads its inputs before it writes, since an output may be one of them. */
#pragma once
#include <psurt_guest.h>

#define API EXPORT __stdcall
#define INLINE static inline __attribute__((always_inline))
#define EACH(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < (count); i++)

typedef struct { float x, y; } Vector2;
typedef struct { float x, y, z; } Vector3;
typedef struct { float x, y, z, w; } Vector4, Quaternion, Plane;
typedef struct { float m[4][4]; } Matrix;
typedef struct { unsigned x, y, width, height; float min_z, max_z; } Viewport;

enum { S_OK = 0, E_NOINTERFACE = 0x80004002, E_OUTOFMEMORY = 0x8007000E, D3DERR_INVALIDCALL = 0x8876086C };

#define IDENTITY ((Matrix){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}})

INLINE float square_root(float x) { __asm__("fsqrt" : "+t"(x)); return x; }
INLINE float sine(float x) { __asm__("fsin" : "+t"(x)); return x; }
INLINE float cosine(float x) { __asm__("fcos" : "+t"(x)); return x; }

INLINE float arc_cosine(float x) {
    float angle, square = (1 - x) * (1 + x), y = square > 0 ? square_root(square) : 0;
    __asm__("fpatan" : "=t"(angle) : "0"(x), "u"(y) : "st(1)");
    return angle;
}

INLINE float dot3(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE float dot4(Vector4 a, Vector4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
INLINE Vector3 minus3(Vector3 a, Vector3 b) { return (Vector3){a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE Vector3 times3(Vector3 v, float s) { return (Vector3){v.x * s, v.y * s, v.z * s}; }
INLINE Vector4 times4(Vector4 v, float s) { return (Vector4){v.x * s, v.y * s, v.z * s, v.w * s}; }
INLINE Vector4 plus4(Vector4 a, Vector4 b) { return (Vector4){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
INLINE Vector3 xyz(Vector4 v) { return (Vector3){v.x, v.y, v.z}; }
INLINE Vector4 with_w(Vector3 v, float w) { return (Vector4){v.x, v.y, v.z, w}; }
INLINE Vector3 row3(const Matrix *m, int row) { return *(const Vector3 *)m->m[row]; }

INLINE Vector3 cross(Vector3 a, Vector3 b) {
    return (Vector3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* What has no length is normalised to zero. */
INLINE float inverse_length(float square) { return square ? 1 / square_root(square) : 0; }
INLINE Vector3 unit3(Vector3 v) { return times3(v, inverse_length(dot3(v, v))); }
INLINE Plane unit_plane(Plane p) { return times4(p, inverse_length(dot3(xyz(p), xyz(p)))); }

Matrix *API D3DXMatrixMultiply(Matrix *out, const Matrix *a, const Matrix *b);
Matrix *API D3DXMatrixInverse(Matrix *out, float *determinant, const Matrix *in);
Matrix *API D3DXMatrixScaling(Matrix *out, float x, float y, float z);
Matrix *API D3DXMatrixTranslation(Matrix *out, float x, float y, float z);
Matrix *API D3DXMatrixRotationAxis(Matrix *out, const Vector3 *axis, float angle);
Matrix *API D3DXMatrixRotationYawPitchRoll(Matrix *out, float yaw, float pitch, float roll);
Quaternion *API D3DXQuaternionRotationMatrix(Quaternion *out, const Matrix *in);
