/* Quaternions. As with matrices, the left one of a product acts first. */
#include "maths.h"

/* Closer than this, two quaternions are blended in a straight line, since the sine of their angle is mostly error. */
#define NEARLY_ONE 0.99999f

Quaternion *API D3DXQuaternionMultiply(Quaternion *out, const Quaternion *a, const Quaternion *b) {
    *out = (Quaternion){b->w * a->x + b->x * a->w + b->y * a->z - b->z * a->y, b->w * a->y + b->y * a->w + b->z * a->x - b->x * a->z,
                        b->w * a->z + b->z * a->w + b->x * a->y - b->y * a->x, b->w * a->w - dot3(xyz(*a), xyz(*b))};
    return out;
}

Quaternion *API D3DXQuaternionNormalize(Quaternion *out, const Quaternion *q) {
    return *out = times4(*q, inverse_length(dot4(*q, *q))), out;
}

Quaternion *API D3DXQuaternionInverse(Quaternion *out, const Quaternion *q) {
    float square = dot4(*q, *q);
    return *out = times4((Quaternion){-q->x, -q->y, -q->z, q->w}, square ? 1 / square : 0), out;
}

Quaternion *API D3DXQuaternionLn(Quaternion *out, const Quaternion *q) {
    float square = (1 - q->w) * (1 + q->w);
    return *out = with_w(times3(xyz(*q), square > 0 ? arc_cosine(q->w) / square_root(square) : 1), 0), out;
}

Quaternion *API D3DXQuaternionExp(Quaternion *out, const Quaternion *q) {
    float angle = square_root(dot3(xyz(*q), xyz(*q)));
    return *out = with_w(times3(xyz(*q), angle ? sine(angle) / angle : 1), cosine(angle)), out;
}

Quaternion *API D3DXQuaternionRotationAxis(Quaternion *out, const Vector3 *axis, float angle) {
    return *out = with_w(times3(unit3(*axis), sine(angle / 2)), cosine(angle / 2)), out;
}

Quaternion *API D3DXQuaternionRotationYawPitchRoll(Quaternion *out, float yaw, float pitch, float roll) {
    yaw /= 2, pitch /= 2, roll /= 2;
    float sy = sine(yaw), cy = cosine(yaw), sp = sine(pitch), cp = cosine(pitch), sr = sine(roll), cr = cosine(roll);
    *out = (Quaternion){cy * sp * cr + sy * cp * sr, sy * cp * cr - cy * sp * sr, cy * cp * sr - sy * sp * cr, cy * cp * cr + sy * sp * sr};
    return out;
}

/* Starts from a large component, which is the accurate one. */
Quaternion *API D3DXQuaternionRotationMatrix(Quaternion *out, const Matrix *in) {
    const float (*m)[4] = in->m;
    float trace = m[0][0] + m[1][1] + m[2][2], q[4];
    int i = 3;
    if (trace > 0) {
        q[0] = m[1][2] - m[2][1], q[1] = m[2][0] - m[0][2], q[2] = m[0][1] - m[1][0], q[3] = 1 + trace;
    } else {
        i = m[1][1] > m[0][0];
        if (m[2][2] > m[i][i]) i = 2;
        int j = (i + 1) % 3, k = (i + 2) % 3;
        q[i] = 1 + m[i][i] - m[j][j] - m[k][k], q[j] = m[i][j] + m[j][i], q[k] = m[i][k] + m[k][i], q[3] = m[j][k] - m[k][j];
    }
    return *out = times4(*(Quaternion *)q, .5f / square_root(q[i])), out;
}

void API D3DXQuaternionToAxisAngle(const Quaternion *in, Vector3 *axis, float *angle) {
    Quaternion q = *in;
    if (axis) *axis = xyz(q);
    if (angle) *angle = 2 * arc_cosine(q.w);
}

Quaternion *API D3DXQuaternionSlerp(Quaternion *out, const Quaternion *a, const Quaternion *b, float t) {
    float cos = dot4(*a, *b), of_a = 1 - t, of_b = t;
    if (cos < 0) cos = -cos, of_b = -t;
    if (cos < NEARLY_ONE) {
        float angle = arc_cosine(cos), scale = 1 / sine(angle);
        of_a = sine(of_a * angle) * scale, of_b = sine(of_b * angle) * scale;
    }
    return *out = plus4(times4(*a, of_a), times4(*b, of_b)), out;
}

Quaternion *API D3DXQuaternionSquad(Quaternion *out, const Quaternion *q, const Quaternion *a, const Quaternion *b,
                                    const Quaternion *c, float t) {
    Quaternion ends, middle;
    return D3DXQuaternionSlerp(out, D3DXQuaternionSlerp(&ends, q, c, t), D3DXQuaternionSlerp(&middle, a, b, t), 2 * t * (1 - t));
}

Quaternion *API D3DXQuaternionBaryCentric(Quaternion *out, const Quaternion *a, const Quaternion *b, const Quaternion *c,
                                          float f, float g) {
    Quaternion ab, ac;
    if (!(f + g)) return *out = *a, out;
    return D3DXQuaternionSlerp(out, D3DXQuaternionSlerp(&ab, a, b, f + g), D3DXQuaternionSlerp(&ac, a, c, f + g), g / (f + g));
}

static Quaternion on_the_side_of(Quaternion q, Quaternion other) { return dot4(q, other) < 0 ? times4(q, -1) : q; }

static void control_point(Quaternion *out, Quaternion before, Quaternion q, Quaternion after) {
    Quaternion inverse, step;
    D3DXQuaternionInverse(&inverse, &q);
    D3DXQuaternionLn(&before, D3DXQuaternionMultiply(&before, &inverse, &before));
    D3DXQuaternionLn(&after, D3DXQuaternionMultiply(&after, &inverse, &after));
    step = times4(plus4(before, after), -.25f);
    D3DXQuaternionMultiply(out, &q, D3DXQuaternionExp(&step, &step));
}

void API D3DXQuaternionSquadSetup(Quaternion *a, Quaternion *b, Quaternion *c, const Quaternion *first, const Quaternion *second,
                                  const Quaternion *third, const Quaternion *fourth) {
    Quaternion q1 = *second, q0 = on_the_side_of(*first, q1), q2 = on_the_side_of(*third, q1), q3 = on_the_side_of(*fourth, q2);
    control_point(a, q0, q1, q2);
    control_point(b, q1, q2, q3);
    *c = q2;
}
