#include <psurt_guest.h>

int host_Halve(int value);
int __stdcall host_Triple(int value);

EXPORT int tally = 40;
static int seen[256];

EXPORT int __stdcall Count(int slot) { return ++seen[slot] + tally; }
EXPORT double Scale(double value, int factor) { return value * factor; }
EXPORT int Quarter(int value) { return host_Halve(host_Halve(value)); }
EXPORT unsigned ThreadId(void) { return TEB_WORD(TEB_THREAD_ID); }
EXPORT unsigned LastError(void) { return TEB_WORD(TEB_LAST_ERROR); }

int __stdcall triple_small(int value) { return value < 100 ? 3 * value : host_Triple(value); }
