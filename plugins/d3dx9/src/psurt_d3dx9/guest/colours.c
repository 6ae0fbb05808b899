/* Colours, reflectance and half floats. */
#include "maths.h"

static Vector4 *away_from(Vector4 *out, Vector4 c, float grey, float amount) {
    return *out = (Vector4){grey + amount * (c.x - grey), grey + amount * (c.y - grey), grey + amount * (c.z - grey), c.w}, out;
}

Vector4 *API D3DXColorAdjustContrast(Vector4 *out, const Vector4 *colour, float amount) { return away_from(out, *colour, .5f, amount); }

Vector4 *API D3DXColorAdjustSaturation(Vector4 *out, const Vector4 *colour, float amount) {
    return away_from(out, *colour, dot3(xyz(*colour), (Vector3){.2125f, .7154f, .0721f}), amount);
}

float API D3DXFresnelTerm(float cos, float index) {
    float g = square_root(index * index + cos * cos - 1);
    float across = (g - cos) / (g + cos), along = (cos * (g + cos) - 1) / (cos * (g - cos) + 1);
    return .5f * across * across * (along * along + 1);
}

/* D3DX's half has no infinity or NaN: the top exponent is an ordinary one, and what is larger saturates. */
enum { HALF_SIGN = 0x8000, HALF_MAX = 0x7FFF, HALF_ONE = 0x400, DROPPED_BITS = 13, REBIAS = 127 - 15, FLOAT_ONE = 1 << 23 };

unsigned short *API D3DXFloat32To16Array(unsigned short *out, const unsigned *in, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        unsigned bits = in[i] & 0x7FFFFFFF, shift = DROPPED_BITS, half = 0;
        int exponent = (int)(bits >> 23) - REBIAS;
        if (exponent > 0) bits -= REBIAS << 23;
        else bits = bits % FLOAT_ONE + FLOAT_ONE, shift += 1 - exponent;
        if (shift < 32) half = (bits + (1u << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
        out[i] = (in[i] >> 16 & HALF_SIGN) | (half < HALF_MAX ? half : HALF_MAX);
    }
    return out;
}

unsigned *API D3DXFloat16To32Array(unsigned *out, const unsigned short *in, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        unsigned half = in[i] & HALF_MAX, exponent = half ? REBIAS : 0;
        while (half && half < HALF_ONE) half <<= 1, exponent--;
        out[i] = (unsigned)(in[i] & HALF_SIGN) << 16 | ((half << DROPPED_BITS) + (exponent << 23));
    }
    return out;
}
