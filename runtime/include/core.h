// The vocabulary of the generated code. Every compiler extension that it needs is behind a name in this header.

struct Object {
    kiln::Descriptor* descriptor;
};

// A managed pointer: a C# `ref`.
using Addr = uint8_t*;
using Thread = kiln::ThreadContext;

#define KILN_INLINE static inline __attribute__((always_inline))
#define KILN_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define KILN_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
// In what share of a training run's turns the condition held, or the number had this value.
#define CHANCE(share, condition) __builtin_expect_with_probability(!!(condition), 1, share)
#define CHANCE_OF(value, share, number) __builtin_expect_with_probability(number, value, share)

// Unoptimised builds share one copy of each fast path, which compiles much faster than inlining it.
#if defined(__OPTIMIZE__)
#define KILN_FAST_PATH KILN_INLINE
#else
#define KILN_FAST_PATH inline
#endif

// Managed functions share one section, so that a return address outside it is known to be native code.
#define METHOD extern "C" __attribute__((section("kiln_methods")))
#define NO_INLINE __attribute__((noinline))
#if defined(__clang__)
#define NOT_OPTIMISED __attribute__((noinline, optnone))
#else
#define NOT_OPTIMISED __attribute__((noinline, optimize("O0")))
#endif
#define RARELY_CALLED __attribute__((cold))
#define NO_EFFECTS __attribute__((const))
#define C_SYMBOL(name) __asm__(name)
// An export starts before the processor has been checked.
#if defined(__x86_64__)
#define EXPORT extern "C" __attribute__((visibility("default"), target("no-avx")))
#else
#define EXPORT extern "C" __attribute__((visibility("default")))
#endif
extern "C" char __start_kiln_methods[], __stop_kiln_methods[];
#define METHODS_START __start_kiln_methods
#define METHODS_END __stop_kiln_methods

// Runs a call, and records its return address with the number of its site in the table that the unit names in CALL_SITES.
#define AT_SITE(number, ...) KILN_UNMERGED do { __VA_ARGS__; KILN_MARK(number); } while (false)
#define RETURN_AT_SITE(number, ...) \
    KILN_UNMERGED do { auto kiln_result = __VA_ARGS__; KILN_MARK(number); return kiln_result; } while (false)
#define KILN_MARK(number)                                                                                          \
    __asm__ volatile("0: .pushsection kiln_marks, \"aR\"; .balign 4; .long 0b - ., " CALL_SITES " + %c0 - .; .popsection" \
                     :                                                                                             \
                     : "i"(number * sizeof(kiln::CallSite)))
#define SITE_TABLE extern "C" __attribute__((used, visibility("hidden"))) const kiln::CallSite
extern "C" __attribute__((weak)) kiln::CallMark __start_kiln_marks[], __stop_kiln_marks[];
#define MARKS_START __start_kiln_marks
#define MARKS_END __stop_kiln_marks

#if defined(__clang__)
// Equal calls on two sides of a branch must stay two calls.
#define KILN_UNMERGED [[clang::nomerge]]
// A variable that C# does not have.
#define TEMPORARY __attribute__((nodebug))
// A type that only a debugger looks into.
#define SHOWN(alignment) __attribute__((packed, aligned(alignment), standalone_debug))
#else
#define KILN_UNMERGED
#define TEMPORARY
#define SHOWN(alignment) __attribute__((packed, aligned(alignment)))
#endif
// A variable that is declared with the type that a debugger should show.
#define AS(Type, variable) (*(Type*)&(variable))

#define THROWN KILN_UNLIKELY(t->exception)
#define UNREACHABLE __builtin_trap()
#define BIT_CAST(Type, ...) __builtin_bit_cast(Type, __VA_ARGS__)
#define CLEAR(place) __builtin_memset(&(place), 0, sizeof(place))

#define LENGTH(array) ((int32_t)((kiln::ArrayHeader*)(array))->length)
#define ELEMENTS(Type, array) ((Type*)((kiln::ArrayHeader*)(array) + 1))
#define BOXED(Type, box) ((Type*)((box) + 1))
#define UNALIGNED(Type, address) (((kiln::Unaligned<Type>*)(address))->value)
#define THREAD_STATIC(Type, offset) (*(Type*)((Addr)(t + 1) + (offset)))
#define SLOT(object, slot) (((void**)((object)->descriptor + 1))[slot])
#define IS_INITIALIZED(initializer) __atomic_load_n(&(initializer).done, __ATOMIC_ACQUIRE)

// These two act on the calling function's frame, so they cannot be functions.
#define kiln_stack_allocate(bytes) ((bytes) ? (Addr)__builtin_alloca(bytes) : nullptr)
#define kiln_frame_address() ((int64_t)__builtin_frame_address(0))

namespace kiln {

template <class T>
struct __attribute__((packed)) Unaligned {
    T value;
};

template <int Length>
struct StringLiteral {
    Descriptor* descriptor;
    int32_t length;
    char16_t characters[Length + 1];
};

template <int Slots>
struct DescriptorWithSlots {
    Descriptor descriptor;
    void* slots[Slots];
};

// Exceptions

KILN_FAST_PATH void enter_try(Thread* t, Addr record, Object* catch_type, int64_t filter, Addr shared) {
    *(Handler*)record = {t->handlers, (Descriptor*)catch_type, (void*)filter, shared};
    t->handlers = (Handler*)record;
}

KILN_FAST_PATH void leave_try(Thread* t, Addr record) { t->handlers = ((Handler*)record)->previous; }

KILN_FAST_PATH Addr catcher(Thread* t) { return (Addr)t->catcher; }

KILN_FAST_PATH Object* take_exception(Thread* t) {
    Object* exception = (Object*)t->exception;
    t->exception = nullptr;
    return exception;
}

KILN_FAST_PATH void resume_unwinding(Thread* t, Object* exception, Addr catcher) {
    t->exception = (ObjectHeader*)exception;
    t->catcher = (Handler*)catcher;
}

// Gives a C# statement an instruction at which a debugger can stop.
#define kiln_statement(t) (void)*(Thread* volatile*)&(t)

// Objects

KILN_FAST_PATH int64_t current_thread(Thread* t) { return (int64_t)t; }

KILN_INLINE void keep_alive(const void* object) { __asm__ volatile("" : : "g"(object)); }

// Naming an export in the start-up code makes it part of the program.
KILN_INLINE void keep_export(int64_t) {}

template <class T>
KILN_INLINE void root(Addr variable, T* base) {
    *(T* volatile*)variable = base;
}

KILN_INLINE Object* create_in_frame(Descriptor* type, Addr memory, int64_t words, int64_t length) {
    __builtin_memset(memory, 0, words * sizeof(void*));
    *(ArrayHeader*)memory = {type, (uint32_t)length, 0};
    return (Object*)memory;
}

// Chooses without a branch.
template <class T>
KILN_INLINE T choose(int32_t condition, T x, T y) {
#if defined(__clang__)
    return __builtin_unpredictable(condition != 0) ? x : y;
#else
    return __builtin_expect_with_probability(condition != 0, 1, 0.5) ? x : y;
#endif
}

// Hides a number from the optimiser.
KILN_INLINE int32_t opaque(int32_t number) {
    __asm__("" : "+r"(number));
    return number;
}

// The lengths of a multi-dimensional array, then its lower bounds.
KILN_FAST_PATH int32_t array_length(Object* array, int64_t index) { return ELEMENTS(int32_t, array)[index]; }

KILN_FAST_PATH int32_t array_lower_bound(Object* array, int64_t index) { return ELEMENTS(int32_t, array)[index]; }

KILN_FAST_PATH bool has_type(Object* object, Descriptor* type) { return object && object->descriptor == type; }

KILN_FAST_PATH bool has_type_in_range(Object* object, uint32_t first, uint32_t count) {
    return object && object->descriptor->id - first < count;
}

KILN_FAST_PATH bool has_type_in_set(Object* object, const uint32_t* set) {
    return object && (set[object->descriptor->id / 32] >> object->descriptor->id % 32 & 1);
}

// Open programs

// Whether the object's type was made at run time.
KILN_FAST_PATH bool has_loaded_type(Object* object) { return object && KILN_UNLIKELY(object->descriptor->id == 0); }

extern "C" __attribute__((cold)) void* kiln_vm_find_slot(Descriptor* type, uint32_t slot, uint64_t selector);

// A slot is empty until its first call if the compiler did not expect the type, and for good if two methods need it.
KILN_FAST_PATH void* open_slot(Object* object, uint32_t slot, uint64_t selector) {
    void* code = SLOT(object, slot);
    return KILN_LIKELY(code) ? code : kiln_vm_find_slot(object->descriptor, slot, selector);
}

// Training builds

extern "C" uint64_t* kiln_counters;
extern "C" void kiln_count_target(uint64_t* site, uint64_t target);

KILN_INLINE void count(int64_t number) { kiln_counters[number]++; }

template <class T>
KILN_INLINE void count_target(int64_t number, T target) {
    kiln_count_target(kiln_counters + number, (uint64_t)target);
}

// Bytes

KILN_INLINE void copy_bytes(Addr destination, Addr source, int64_t size) { __builtin_memmove(destination, source, size); }

KILN_INLINE void fill_bytes(Addr destination, int32_t byte, int64_t size) { __builtin_memset(destination, byte, size); }

KILN_INLINE bool bytes_equal(Addr first, Addr second, int64_t size) { return __builtin_memcmp(first, second, size) == 0; }

// Atomics

KILN_INLINE void full_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

KILN_INLINE void acquire_fence() { __atomic_thread_fence(__ATOMIC_ACQUIRE); }

KILN_INLINE void release_fence() { __atomic_thread_fence(__ATOMIC_RELEASE); }

template <class T>
KILN_FAST_PATH T load_volatile(Addr address) {
    if constexpr (sizeof(T) > sizeof(void*) || __is_class(T)) {
        T value = UNALIGNED(T, address);
        acquire_fence();
        return value;
    } else {
        T value;
        __atomic_load((T*)address, &value, __ATOMIC_ACQUIRE);
        return value;
    }
}

template <class T>
KILN_FAST_PATH void store_volatile(Addr address, T value) {
    if constexpr (sizeof(T) > sizeof(void*) || __is_class(T)) {
        release_fence();
        UNALIGNED(T, address) = value;
    } else {
        __atomic_store((T*)address, &value, __ATOMIC_RELEASE);
    }
}

// Interlocked is a full fence. On Armv8.0 an atomic is a loop of two instructions, which later accesses may enter.
template <class T>
KILN_INLINE T fenced(T previous) {
#if defined(__aarch64__)
    full_fence();
#endif
    return previous;
}

extern "C" const volatile uint8_t kiln_single_threaded;

// Whether no one else can see the variable. A number may lie in memory that another process shares; a reference cannot.
template <class T>
KILN_FAST_PATH bool is_unshared(T) {
    return false;
}

KILN_FAST_PATH bool is_unshared(Object*) { return kiln_single_threaded; }

template <class T>
KILN_FAST_PATH T exchange(Addr address, T value) {
    if (is_unshared(value)) {
        T previous = *(T*)address;
        *(T*)address = value;
        return previous;
    }
    return fenced(__atomic_exchange_n((T*)address, value, __ATOMIC_SEQ_CST));
}

template <class T>
KILN_FAST_PATH T compare_exchange(Addr address, T value, T expected) {
    if (is_unshared(value)) {
        T previous = *(T*)address;
        if (previous == expected) *(T*)address = value;
        return previous;
    }
    __atomic_compare_exchange_n((T*)address, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return fenced(expected);
}

template <class T>
KILN_FAST_PATH T fetch_add(Addr address, T value) {
    return fenced(__atomic_fetch_add((T*)address, value, __ATOMIC_SEQ_CST));
}

template <class T>
KILN_FAST_PATH T fetch_and(Addr address, T value) {
    return fenced(__atomic_fetch_and((T*)address, value, __ATOMIC_SEQ_CST));
}

template <class T>
KILN_FAST_PATH T fetch_or(Addr address, T value) {
    return fenced(__atomic_fetch_or((T*)address, value, __ATOMIC_SEQ_CST));
}

// Numbers

template <class T>
KILN_FAST_PATH bool add_overflows(T x, T y) {
    return __builtin_add_overflow(x, y, &x);
}

template <class T>
KILN_FAST_PATH bool subtract_overflows(T x, T y) {
    return __builtin_sub_overflow(x, y, &x);
}

template <class T>
KILN_FAST_PATH bool multiply_overflows(T x, T y) {
    return __builtin_mul_overflow(x, y, &x);
}

// C++ leaves a conversion undefined when the result does not fit. In .NET it saturates, and NaN becomes 0.
template <class Integer, class Float>
KILN_FAST_PATH Integer saturate(Float x) {
    constexpr bool is_signed = Integer(-1) < 0;
    constexpr Integer greatest = Integer(~uint64_t(0) >> (64 - 8 * sizeof(Integer) + is_signed));
    constexpr Integer least = is_signed ? -greatest - 1 : 0;
    constexpr Float past_greatest = Float(greatest / 2 + 1) * 2;
    if (KILN_LIKELY(x >= Float(least) && x < past_greatest)) return Integer(x);
    return x > 0 ? greatest : x < 0 ? least : 0;
}

#define KILN_FLOAT_FUNCTION(name, builtin)                  \
    KILN_INLINE double name(double x) { return builtin(x); } \
    KILN_INLINE float name(float x) { return builtin##f(x); }

KILN_FLOAT_FUNCTION(square_root, __builtin_sqrt)
KILN_FLOAT_FUNCTION(absolute, __builtin_fabs)
KILN_FLOAT_FUNCTION(floor, __builtin_floor)
KILN_FLOAT_FUNCTION(ceiling, __builtin_ceil)
KILN_FLOAT_FUNCTION(truncate, __builtin_trunc)
KILN_FLOAT_FUNCTION(round_to_even, __builtin_nearbyint)

extern "C" const float kiln_one;

template <class Float>
KILN_INLINE Float divide(Float x, Float y) {
#if __clang_major__ >= 23
    // It takes `0.0 / (double)i * 2.5` to be zero even where `i` is 0, unless the divisor might be NaN.
    y *= kiln_one;
#endif
    return x / y;
}

KILN_INLINE double remainder(double x, double y) { return __builtin_fmod(x, y); }

KILN_INLINE float remainder(float x, float y) { return __builtin_fmodf(x, y); }

KILN_INLINE double fused_multiply_add(double x, double y, double z) { return __builtin_fma(x, y, z); }

KILN_INLINE float fused_multiply_add(float x, float y, float z) { return __builtin_fmaf(x, y, z); }

KILN_INLINE bool is_finite(double x) { return __builtin_isfinite(x); }

KILN_INLINE int32_t leading_zeros(int32_t x) { return x ? __builtin_clz(x) : 32; }

KILN_INLINE int32_t leading_zeros(int64_t x) { return x ? __builtin_clzll(x) : 64; }

KILN_INLINE int32_t trailing_zeros(int32_t x) { return x ? __builtin_ctz(x) : 32; }

KILN_INLINE int32_t trailing_zeros(int64_t x) { return x ? __builtin_ctzll(x) : 64; }

KILN_INLINE int32_t count_ones(int32_t x) { return __builtin_popcount(x); }

KILN_INLINE int32_t count_ones(int64_t x) { return __builtin_popcountll(x); }

KILN_INLINE int32_t log2(int32_t x) { return 31 ^ __builtin_clz(x | 1); }

KILN_INLINE int32_t log2(int64_t x) { return 63 ^ __builtin_clzll(x | 1); }

}  // namespace kiln

// Vectors can lie at any address, as in .NET.
#define KILN_VECTOR(name, Lane, lanes) typedef Lane name##x##lanes __attribute__((vector_size(sizeof(Lane) * lanes), aligned(1)));
#define KILN_VECTORS(name, Lane, lanes, twice) KILN_VECTOR(name, Lane, lanes) KILN_VECTOR(name, Lane, twice)

KILN_VECTORS(i8, int8_t, 16, 32)
KILN_VECTORS(u8, uint8_t, 16, 32)
KILN_VECTORS(i16, int16_t, 8, 16)
KILN_VECTORS(u16, uint16_t, 8, 16)
KILN_VECTORS(i32, int32_t, 4, 8)
KILN_VECTORS(u32, uint32_t, 4, 8)
KILN_VECTORS(i64, int64_t, 2, 4)
KILN_VECTORS(u64, uint64_t, 2, 4)
KILN_VECTORS(f32, float, 4, 8)
KILN_VECTORS(f64, double, 2, 4)
