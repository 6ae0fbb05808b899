/* The exports of probe/probe_dll.py. A guest that uses them has no C runtime, and starts at `start`. */
#define API __declspec(dllimport) __stdcall
#define CDECL_API __declspec(dllimport)
typedef struct { int x, y; } Point;
typedef struct { int left, top, right, bottom; } Rect;
typedef struct Counter { struct {
    int (__stdcall *QueryInterface)(void *, const unsigned *, struct Counter **);
    int (__stdcall *AddRef)(void *), (__stdcall *Release)(void *);
    int (__stdcall *Next)(void *, int, int *), (__stdcall *Unwritten)(void *);
} *v; } Counter;

int API Note(int), API NoteTextA(const char *), API NoteTextW(const unsigned short *);
int API NoteKinds(short, float, long long, Point, const Rect *);
int CDECL_API NoteAll(int, ...);
int API Add(int, int), API Plus(int, int), API Paint(int), API Wipe(void *, int), API Triple(int), API Break(void);
int API DescribeA(void *, char *, int), API DescribeW(void *, unsigned short *, int);
double CDECL_API Third(double), CDECL_API Scale(double, int);
long long API Shift(int);
int API Count(int);
int CDECL_API Quarter(int), CDECL_API ThreadId(void), CDECL_API LastError(void);
extern CDECL_API int tally, Answer;
int API Apply(void *, int), API Background(int);
int API Spawn(void *, int), API NewEvent(void), API Signal(int), API Await(int, int);
char *API Allocate(int);
int API Protect(void *, int), API Free(void *), API SkipFaults(void *);
char *API Load(const char *);
void *API Lookup(void *, const char *);
int API Unload(void *), API Exit(int), API Absent(void);
Counter *API NewCounter(void);
