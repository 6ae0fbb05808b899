/* Planes and rays. */
#include "maths.h"

Plane *API D3DXPlaneNormalize(Plane *out, const Plane *p) { return *out = unit_plane(*p), out; }

Plane *API D3DXPlaneFromPointNormal(Plane *out, const Vector3 *point, const Vector3 *normal) {
    return *out = with_w(*normal, -dot3(*point, *normal)), out;
}

Plane *API D3DXPlaneFromPoints(Plane *out, const Vector3 *a, const Vector3 *b, const Vector3 *c) {
    Vector3 normal = unit3(cross(minus3(*b, *a), minus3(*c, *a)));
    return D3DXPlaneFromPointNormal(out, a, &normal);
}

Vector3 *API D3DXPlaneIntersectLine(Vector3 *out, const Plane *p, const Vector3 *a, const Vector3 *b) {
    Vector3 direction = minus3(*b, *a);
    float slope = dot3(xyz(*p), direction);
    if (!slope) return 0;
    return *out = minus3(*a, times3(direction, (dot3(xyz(*p), *a) + p->w) / slope)), out;
}

int API D3DXIntersectTri(const Vector3 *a, const Vector3 *b, const Vector3 *c, const Vector3 *origin, const Vector3 *direction,
                         float *u_out, float *v_out, float *distance_out) {
    Vector3 ab = minus3(*b, *a), ac = minus3(*c, *a), offset = minus3(*origin, *a), across = cross(*direction, ac);
    float volume = dot3(ab, across);
    if (!volume) return 0;
    float u = dot3(offset, across) / volume;
    if (u < 0 || u > 1) return 0;
    Vector3 along = cross(offset, ab);
    float v = dot3(*direction, along) / volume, distance = dot3(ac, along) / volume;
    if (!(v >= 0 && u + v <= 1 && distance >= 0)) return 0;
    if (u_out) *u_out = u;
    if (v_out) *v_out = v;
    if (distance_out) *distance_out = distance;
    return 1;
}

int API D3DXSphereBoundProbe(const Vector3 *centre, float radius, const Vector3 *origin, const Vector3 *direction) {
    Vector3 offset = minus3(*centre, *origin);
    float towards = dot3(offset, *direction), outside = dot3(offset, offset) - radius * radius;
    return outside < 0 || (towards > 0 && towards * towards > dot3(*direction, *direction) * outside);
}

int API D3DXBoxBoundProbe(const Vector3 *least, const Vector3 *most, const Vector3 *origin, const Vector3 *direction) {
    float enters = 0, leaves = __FLT_MAX__;
    for (int i = 0; i < 3; i++) {
        float step = (&direction->x)[i], low = (&least->x)[i] - (&origin->x)[i], high = (&most->x)[i] - (&origin->x)[i];
        if (!step) {
            if (low > 0 || high < 0) return 0;
            continue;
        }
        float first = (step > 0 ? low : high) / step, last = (step > 0 ? high : low) / step;
        if (first > enters) enters = first;
        if (last < leaves) leaves = last;
    }
    return enters <= leaves;
}
