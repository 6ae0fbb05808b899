/* ID3DXMatrixStack. It is all guest code, since scene graphs call it for every node. */
#include "maths.h"

typedef struct {
    const void *const *vtable;
    int references;
    Matrix *bottom;
    unsigned depth, capacity;
} Stack;

#define METHOD static unsigned __stdcall
enum { FIRST_CAPACITY = 32 };

void *host_allocate(unsigned count, unsigned size);
void host_free(void *block);

static const unsigned IID_IUnknown[] = {0, 0, 0xC0, 0x46000000};
static const unsigned IID_ID3DXMatrixStack[] = {0xC7885BA7, 0x4FE7F990, 0x15852D92, 0x85DD77E4};

static int same_guid(const unsigned *a, const unsigned *b) { return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3]; }
static Matrix *__stdcall GetTop(Stack *s) { return s->bottom + s->depth; }
METHOD AddRef(Stack *s) { return __sync_add_and_fetch(&s->references, 1); }

METHOD Release(Stack *s) {
    int left = __sync_sub_and_fetch(&s->references, 1);
    if (!left) host_free(s->bottom), host_free(s);
    return left;
}

METHOD QueryInterface(Stack *s, const unsigned *iid, Stack **out) {
    *out = same_guid(iid, IID_IUnknown) || same_guid(iid, IID_ID3DXMatrixStack) ? s : 0;
    return *out ? AddRef(s), S_OK : E_NOINTERFACE;
}

METHOD Pop(Stack *s) { return s->depth -= s->depth > 0, S_OK; }

METHOD Push(Stack *s) {
    if (s->depth + 1 == s->capacity) {
        Matrix *larger = host_allocate(2 * s->capacity, sizeof(Matrix));
        if (!larger) return E_OUTOFMEMORY;
        for (unsigned i = 0; i <= s->depth; i++) larger[i] = s->bottom[i];
        host_free(s->bottom);
        s->bottom = larger, s->capacity *= 2;
    }
    GetTop(s)[1] = *GetTop(s);
    return s->depth++, S_OK;
}

METHOD LoadIdentity(Stack *s) { return *GetTop(s) = IDENTITY, S_OK; }
METHOD LoadMatrix(Stack *s, const Matrix *m) { return m ? *GetTop(s) = *m, S_OK : D3DERR_INVALIDCALL; }
METHOD MultMatrix(Stack *s, const Matrix *m) { return m ? D3DXMatrixMultiply(GetTop(s), GetTop(s), m), S_OK : D3DERR_INVALIDCALL; }
METHOD MultMatrixLocal(Stack *s, const Matrix *m) { return m ? D3DXMatrixMultiply(GetTop(s), m, GetTop(s)), S_OK : D3DERR_INVALIDCALL; }

#define STEPS(where) \
    METHOD RotateAxis##where(Stack *s, const Vector3 *axis, float angle) { \
        Matrix m; \
        return MultMatrix##where(s, axis ? D3DXMatrixRotationAxis(&m, axis, angle) : 0); \
    } \
    METHOD RotateYawPitchRoll##where(Stack *s, float yaw, float pitch, float roll) { \
        Matrix m; \
        return MultMatrix##where(s, D3DXMatrixRotationYawPitchRoll(&m, yaw, pitch, roll)); \
    } \
    METHOD Scale##where(Stack *s, float x, float y, float z) { \
        Matrix m; \
        return MultMatrix##where(s, D3DXMatrixScaling(&m, x, y, z)); \
    } \
    METHOD Translate##where(Stack *s, float x, float y, float z) { \
        Matrix m; \
        return MultMatrix##where(s, D3DXMatrixTranslation(&m, x, y, z)); \
    }

STEPS()
STEPS(Local)

static const void *const VTABLE[] = {
    QueryInterface, AddRef, Release, Pop, Push, LoadIdentity, LoadMatrix, MultMatrix, MultMatrixLocal, RotateAxis, RotateAxisLocal,
    RotateYawPitchRoll, RotateYawPitchRollLocal, Scale, ScaleLocal, Translate, TranslateLocal, GetTop,
};

unsigned API D3DXCreateMatrixStack(unsigned flags, Stack **out) {
    if (!out) return D3DERR_INVALIDCALL;
    Matrix *bottom = host_allocate(FIRST_CAPACITY, sizeof(Matrix));
    *out = bottom ? host_allocate(1, sizeof(Stack)) : 0;
    if (!*out) return host_free(bottom), E_OUTOFMEMORY;
    **out = (Stack){VTABLE, 1, bottom, 0, FIRST_CAPACITY};
    return LoadIdentity(*out);
}
