/* Calls a program's fill function for a row of texels, so that Python is entered once for the row. */
#include "maths.h"

typedef void __stdcall Fill(Vector4 *colour, const Vector3 *coordinates, const Vector3 *texel_size, void *context);

/* Each texel holds its coordinates before, and its colour after. */
void fill_row(Vector4 *texels, int count, const Vector3 *texel_size, Fill *fill, void *context) {
    for (; count--; texels++) {
        Vector3 coordinates = xyz(*texels);
        fill(texels, &coordinates, texel_size, context);
    }
}
