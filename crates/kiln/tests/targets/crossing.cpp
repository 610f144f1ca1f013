// For each struct, a function that checks where it arrives among other arguments, and passes it back twice.
#include <cassert>
#include <cstdint>

#define CROSSING(name, ...)                                                                                         \
    struct name {                                                                                                   \
        __VA_ARGS__;                                                                                                \
    };                                                                                                              \
    extern "C" name cross_##name(name first, double a, int64_t b, name second, int64_t c, int64_t d, name third,    \
                                 float e, int8_t f, name (*back)(name, name, name, float, int8_t)) {                \
        assert(a == 1.5 && b == 2 && c == 3 && d == 4 && e == 5.5f && f == -6);                                     \
        return back(third, second, first, e, f);                                                                    \
    }

CROSSING(Floats, float x[3])
CROSSING(Doubles, double x[4])
CROSSING(FiveFloats, float x[5])
CROSSING(Placed, float x, y)
CROSSING(Mixed, float x; double y)
CROSSING(Flagged, int32_t flag; float x; int32_t y)
CROSSING(Large, int64_t x[3])
#pragma pack(1)
CROSSING(Odd, uint8_t x; int64_t y)
