// Takes and gives structs that the calling convention passes in different ways.

struct Mixed { float x; int tag; double weight; };
struct Floats { float values[3]; };
union Number { float narrow; double wide; };
struct __attribute__((packed)) Packed { char tag; int value; };
struct Large { const char* name; int is_set; int values[4]; };

extern "C" {
Mixed scale(Mixed mixed, float factor) { return {mixed.x * factor, mixed.tag + 1, mixed.weight * factor}; }
Floats reverse(Floats floats) { return {{floats.values[2], floats.values[1], floats.values[0]}}; }
Number widen(Number number) { return {.wide = number.narrow}; }
Packed bump(int before, Packed packed, int after) { return {char(packed.tag + before), packed.value + after}; }
Large summarise(Large large) { return {nullptr, !large.is_set, {large.name[0], large.values[3]}}; }
float visit(Floats (*callback)(Packed, Number)) { return callback({1, 20}, {.narrow = 0.5f}).values[2]; }
}
