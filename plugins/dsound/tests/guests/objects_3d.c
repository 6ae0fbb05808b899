/* The 3D interfaces are objects of their own, and every call leaves the stack as it found it. */
#include "sound.h"

/* Calls a vtable slot with that many argument words, and gives how far the stack drifted. */
int drift(void *object, int slot, int count, const DWORD *words);
__asm__("_drift: push %ebp; mov %esp, %ebp; mov 16(%ebp), %ecx; mov 20(%ebp), %edx\n"
        "1: jecxz 2f; push -4(%edx,%ecx,4); dec %ecx; jmp 1b\n"
        "2: mov 8(%ebp), %eax; push %eax; mov (%eax), %eax; mov 12(%ebp), %ecx; call *(%eax,%ecx,4)\n"
        "mov %esp, %eax; sub %ebp, %eax; leave; ret");

static void check_stack(void *object, const char *counts, int getters) {
    static DWORD scratch[32];
    for (int slot = 0; counts[slot]; slot++) {
        DWORD words[7] = {0};
        if (slot <= getters) words[0] = words[1] = (DWORD)scratch;
        CHECK_EQ(drift(object, 3 + slot, counts[slot] - '0', words), 0);
    }
}

int main(void) {
    open_device();
    IDirectSoundBuffer *primary = new_primary(DSBCAPS_CTRL3D), *flat = new_buffer(0, pcm(22050, 16, 1), 4000);
    IDirectSoundBuffer *buffer = new_buffer(DSBCAPS_CTRL3D | DSBCAPS_CTRLPOSITIONNOTIFY, pcm(22050, 16, 1), 4000);
    IDirectSound3DBuffer *placed = face(buffer, &IID_IDirectSound3DBuffer);
    IDirectSound3DListener *listener = face(primary, &IID_IDirectSound3DListener);
    void *none = &none;
    CHECK((void *)placed != buffer && (void *)placed->lpVtbl != buffer->lpVtbl);
    CHECK((void *)listener != primary && (void *)listener->lpVtbl != primary->lpVtbl);
    CHECK(face(buffer, &IID_IDirectSoundNotify) != buffer);
    CHECK(face(placed, &IID_IDirectSoundBuffer8) == buffer);
    CHECK(face(placed, &IID_IUnknown) == face(buffer, &IID_IUnknown));
    CHECK_EQ(CALL(flat, QueryInterface, &IID_IDirectSound3DBuffer, &none), E_NOINTERFACE);
    CHECK(!none);
    CHECK(FAILED(CALL(buffer, QueryInterface, &IID_IDirectSound3DListener, &none)));

    DS3DBUFFER all = {sizeof all};
    OK(placed, GetAllParameters, &all);
    CHECK(all.flMinDistance == 1 && all.flMaxDistance == 1e9f && all.dwInsideConeAngle == 360 && !all.dwMode);
    all.vPosition = (D3DVECTOR){1, 2, 3}, all.vVelocity = (D3DVECTOR){4, 5, 6}, all.lConeOutsideVolume = -700;
    OK(placed, SetAllParameters, &all, DS3D_IMMEDIATE);
    D3DVECTOR vector, top;
    LONG volume;
    OK(placed, GetVelocity, &vector), CHECK(vector.x == 4 && vector.z == 6);
    OK(placed, GetConeOutsideVolume, &volume), CHECK_EQ(volume, -700);
    OK(placed, SetPosition, 7, 8, 9, DS3D_DEFERRED), OK(listener, CommitDeferredSettings);
    OK(placed, GetPosition, &vector), CHECK(vector.y == 8);

    DS3DLISTENER ears = {sizeof ears};
    OK(listener, GetAllParameters, &ears);
    CHECK(ears.vOrientFront.z == 1 && ears.vOrientTop.y == 1 && ears.flRolloffFactor == 1 && ears.flDopplerFactor == 1);
    OK(listener, SetOrientation, 1, 0, 0, 0, 1, 0, DS3D_IMMEDIATE);
    OK(listener, GetOrientation, &vector, &top), CHECK(vector.x == 1 && top.y == 1);
    UNLESS_WINE("it checks no ranges") {
        CHECK_EQ(CALL(listener, SetRolloffFactor, 11, DS3D_IMMEDIATE), DSERR_INVALIDPARAM);
        CHECK_EQ(CALL(placed, SetConeAngles, 0, 361, DS3D_IMMEDIATE), DSERR_INVALIDPARAM);
        CHECK_EQ(CALL(placed, SetPosition, NAN, 0, 0, DS3D_IMMEDIATE), DSERR_INVALIDPARAM);
    }
    check_stack(placed, "121111111234222244", 9);
    check_stack(listener, "111211122274240", 7);
    return DONE();
}
