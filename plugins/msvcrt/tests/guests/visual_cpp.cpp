/* Exceptions and RTTI in Microsoft's ABI. Clang builds it, with no headers, into an object that MinGW links. */
extern "C" {
int printf(const char *, ...), strcmp(const char *, const char *);
char *strcat(char *, const char *);
void __stdcall RaiseException(unsigned, unsigned, unsigned, const unsigned *);
unsigned long _exception_code();
int __uncaught_exception();
}

class type_info {
  public:
    virtual ~type_info();
    const char *_name_internal_method(struct __type_info_node *) const;
    const char *name() const {
        static void *names[2];
        return _name_internal_method((__type_info_node *)names);
    }
    bool operator==(const type_info &) const;
};
namespace std {
using ::type_info;
class exception { public: virtual ~exception(); virtual const char *what() const; };
class bad_cast : public exception {};
template <class T, int N> struct pair {};
}

static int checks, failed;
static char events[200];
#define CHECK(condition) \
    (checks++, (condition) || (failed++, printf("line %d: %s [%s]\n", __LINE__, #condition, events)))
#define HAPPENED(expected) (CHECK(!strcmp(events, expected)), *events = 0)
static void note(const char *event) { strcat(events, event); }

struct Local {
    const char *name;
    ~Local() { note(name), note(__uncaught_exception() ? "! " : " "); }
};

struct Base { int value = 1; virtual ~Base() {} };
struct Other { int extra = 2; virtual ~Other() {} };
struct Derived : Other, Base {};
struct Left : virtual Base {};
struct Diamond : Other, Left {};
struct Thrown : Derived {
    Thrown() {}
    Thrown(const Thrown &) { note("copy "); }
    ~Thrown() { note("gone "); }
};

static void fail() { Local local{"inner"}; throw Thrown(); }
static void rethrow() { throw; }

static void catching() {
    try {
        Local local{"outer"};
        fail();
    } catch (int) {
        note("wrong ");
    } catch (Base &base) {
        note(base.value == 1 ? "base " : "bad ");
    }
    HAPPENED("inner! outer! base gone ");
    try { throw Thrown(); } catch (Thrown copy) { note("body "); }
    HAPPENED("copy body gone gone ");
    try { try { throw Thrown(); } catch (...) { Local local{"local"}; rethrow(); } } catch (Other &) { note("again "); }
    HAPPENED("local! again gone ");
    try {
        try {
            throw Thrown();
        } catch (Base &) {
            throw 7;
        }
    } catch (int number) {
        note(number == 7 ? "seven " : "bad ");
    }
    HAPPENED("gone seven ");
    try { throw Thrown(); } catch (Base &) {
        try { throw 1.5; } catch (double) { note("nested "); }
        try { throw; } catch (Thrown &) { note("same "); }
        note("after ");
    }
    HAPPENED("nested same after gone ");
    static Diamond diamond;
    try { throw &diamond; } catch (const Base *base) { CHECK(base == &diamond); }
    try { throw "text"; } catch (char *) { CHECK(false); } catch (const char *text) { CHECK(!strcmp(text, "text")); }
    int total = 0;
    for (int i = 0; i < 3000; i++) try { throw i; } catch (int number) { total += number == i; }
    CHECK(total == 3000);
}

__declspec(noinline) static void touch(volatile int *address) { *address = 1; }
static void crash() { try { Local local{"local"}; touch(nullptr); } catch (...) { note("wrong "); } }
static int filter(const char *name, int verdict) { return note(name), verdict; }

static void structured() {
    unsigned code = 0;
    __try {
        __try {
            __try { touch(nullptr); } __except (filter("first ", 0)) { note("wrong "); }
        } __finally { note("finally "); }
    } __except (filter("second ", 1)) { code = _exception_code(); }
    CHECK(code == 0xC0000005), HAPPENED("first second finally ");
    __try { RaiseException(1, 0, 0, nullptr), note("resumed "); } __except (-1) {}
    HAPPENED("resumed ");
    __try { crash(); } __except (1) { note("handled "); }
    HAPPENED("handled ");
}

static void types() {
    Diamond diamond;
    Derived derived;
    Base *volatile base = &diamond, *volatile plain = &derived;
    CHECK(dynamic_cast<Diamond *>(base) == &diamond && dynamic_cast<Left *>(base) == &diamond);
    CHECK(dynamic_cast<Other *>(plain) == &derived && !dynamic_cast<Derived *>(base) &&
          dynamic_cast<void *>(plain) == &derived);
    CHECK(typeid(*plain) == typeid(Derived) && !strcmp(typeid(*base).name(), "struct Diamond"));
    CHECK(!strcmp(typeid(std::pair<std::pair<unsigned, 16>, 1>).name(),
                  "struct std::pair<struct std::pair<unsigned int,16>,1>"));
    try { dynamic_cast<Left &>(*plain); } catch (std::bad_cast &error) { note(error.what()); }
    HAPPENED("Bad dynamic_cast!");
    try { char *volatile block = new char[0x7FFFFFF0]; } catch (std::exception &error) { note(error.what()); }
    HAPPENED("bad allocation");
}

extern "C" int run_checks() {
    catching(), structured(), types();
    printf("%d checks, %d failed\n", checks, failed);
    return failed;
}
