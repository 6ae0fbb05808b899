/* GCC's own exceptions and streams, on top of msvcrt. */
#include <check.h>
#include <sstream>
#include <stdexcept>

static int destroyed;
struct Guard { ~Guard() { destroyed++; } };

int main() {
    try {
        Guard guard;
        std::ostringstream text;
        text << "code " << 1.5;
        throw std::runtime_error(text.str());
    } catch (const std::exception &error) {
        CHECK_STR(error.what(), "code 1.5");
    }
    CHECK_EQ(destroyed, 1);
    return DONE();
}
