// The operations of Vector128, Vector256 and Vector<T> that are not C++ operators. Each gives the type of its first
// vector, or the type R that the caller names. A mask has all or none of the bits of each lane set.
// Vectors of 32 bytes occur only with AVX2. What x86 has no instruction for is written in the compilers' vector
// extensions, from which they also make NEON.

namespace kiln::simd {

template <class T, int Bytes>
struct VectorOf {
    typedef T Type __attribute__((vector_size(Bytes)));
};

template <class T, int Bytes>
using Vector = typename VectorOf<T, Bytes>::Type;

template <class T>
T decayed(T);

template <class V>
using Lane = decltype(decayed(V{}[0]));

template <class V>
constexpr int LANES = sizeof(V) / sizeof(Lane<V>);

template <class V>
constexpr int BITS = 8 * sizeof(Lane<V>);

template <class V>
constexpr bool IS_FLOAT = Lane<V>(0.5) != 0;

template <class V>
constexpr bool IS_SIGNED = Lane<V>(-1) < 0;

template <bool Condition, class Yes, class No>
struct Choice {
    using Type = Yes;
};

template <class Yes, class No>
struct Choice<false, Yes, No> {
    using Type = No;
};

template <bool Condition, class Yes, class No>
using If = typename Choice<Condition, Yes, No>::Type;

template <class V, class A, class B, class C, class D>
using ByLaneSize = If<BITS<V> <= 16, If<BITS<V> == 8, A, B>, If<BITS<V> == 32, C, D>>;

// The same bytes as other lanes.
template <class T, class V>
using As = Vector<T, sizeof(V)>;

template <class V>
using Signed = As<ByLaneSize<V, int8_t, int16_t, int32_t, int64_t>, V>;

template <class V>
using Unsigned = As<ByLaneSize<V, uint8_t, uint16_t, uint32_t, uint64_t>, V>;

// How generated code holds a lane.
template <class V>
using Scalar = If<IS_FLOAT<V>, Lane<V>, ByLaneSize<V, int32_t, int32_t, int32_t, int64_t>>;

template <class V>
constexpr Lane<V> GREATEST = Lane<V>(~uint64_t(0) >> (64 - BITS<V> + IS_SIGNED<V>));

template <class V>
constexpr Lane<V> LEAST = Lane<V>(~GREATEST<V>);

// Returns what the built-in function for the width of V gives, as an R.
#define KILN_BY_WIDTH(R, narrow, wide, ...)                                        \
    if constexpr (sizeof(V) == 16) return (R)__builtin_ia32_##narrow(__VA_ARGS__); \
    else return (R)__builtin_ia32_##wide(__VA_ARGS__)

#define KILN_BY_FLOAT(R, stem, ...)                                                        \
    if constexpr (BITS<V> == 32) { KILN_BY_WIDTH(R, stem##ps, stem##ps256, __VA_ARGS__); } \
    else { KILN_BY_WIDTH(R, stem##pd, stem##pd256, __VA_ARGS__); }

// For what the processor has no instruction for, or the compiler finds it by itself.
#define KILN_BY_LANE(value)                                             \
    _Pragma("GCC unroll 4") for (int i = 0; i < LANES<V>; i++) x[i] = value; \
    return x

// Lanes

template <int Count, int... I>
struct Positions : Positions<Count - 1, Count - 1, I...> {};

template <int... I>
struct Positions<0, I...> {
    template <class R>
    KILN_INLINE R indices() { return R{Lane<R>(I)...}; }

    // Every Step-th lane of x followed by y, from Start.
    template <int Start, int Step, class V>
    KILN_INLINE auto pick(V x, V y) { return __builtin_shufflevector(x, y, (Start + Step * I)...); }

    // g++ widens a whole vector in fewer instructions than a half, and drops what is not used.
    template <class R, class V>
    KILN_INLINE R widen(V x) {
        auto whole = __builtin_convertvector(x, Vector<Lane<R>, 2 * sizeof(R)>);
        return __builtin_shufflevector(whole, whole, I...);
    }
};

// Lanes that are not given are zero.
template <class R, class... T>
KILN_FAST_PATH R create(T... values) { return R{Lane<R>(values)...}; }

template <class R, class T>
KILN_FAST_PATH R broadcast(T value) { return Positions<LANES<R>>::template pick<0, 0>(create<R>(value), R{}); }

template <class R>
KILN_FAST_PATH R indices() { return Positions<LANES<R>>::template indices<R>(); }

template <class R>
KILN_FAST_PATH R all_bits_set() { return (R)~Signed<R>{}; }

template <class V>
KILN_FAST_PATH Scalar<V> element(V x, int32_t index = 0) { return x[index & (LANES<V> - 1)]; }

template <class V, class T>
KILN_FAST_PATH V with_element(V x, int32_t index, T value) {
    x[index & (LANES<V> - 1)] = Lane<V>(value);
    return x;
}

template <class R, class V>
KILN_FAST_PATH R lower(V x) { return Positions<LANES<R>>::template pick<0, 1>(x, x); }

template <class R, class V>
KILN_FAST_PATH R upper(V x) { return Positions<LANES<R>>::template pick<LANES<R>, 1>(x, x); }

template <class R, class V>
KILN_FAST_PATH R join(V low, V high = V{}) { return Positions<LANES<R>>::template pick<0, 1>(low, high); }

template <class V>
using Half = Vector<Lane<V>, sizeof(V) / 2>;

template <class V, class H>
KILN_FAST_PATH V with_lower(V x, H low) { return join<V>(low, upper<H>(x)); }

template <class V, class H>
KILN_FAST_PATH V with_upper(V x, H high) { return join<V>(lower<H>(x), high); }

// Masks

template <class V>
KILN_FAST_PATH V and_not(V x, V y) { return (V)((Signed<V>)x & ~(Signed<V>)y); }

// Chooses each bit on its own.
template <class M, class V>
KILN_FAST_PATH M select(M mask, V yes, V no) {
    using S = Signed<M>;
    return (M)(((S)mask & (S)yes) | (~(S)mask & (S)no));
}

#if defined(__aarch64__)
// Gives each lane a bit of its own within a byte, and adds the bytes.
template <class V>
KILN_FAST_PATH int32_t sign_bits(V x) {
    using U = Unsigned<V>;
    auto bits = (Vector<uint16_t, 16>)((U)((Signed<V>)x < 0) & (U{} + 1) << (indices<U>() & 7));
    if constexpr (BITS<V> > 8) __asm__("addv %b0, %0.16b" : "+w"(bits));
    else __asm__(".rept 3; addp %0.16b, %0.16b, %0.16b; .endr" : "+w"(bits));
    return bits[0];
}

template <class V>
KILN_FAST_PATH bool any(V mask) {
    auto halves = (As<uint64_t, V>)mask;
    __asm__("umaxp %0.4s, %0.4s, %0.4s" : "+w"(halves));
    return halves[0] != 0;
}
#else
template <class V>
KILN_FAST_PATH int32_t sign_bits(V x) {
    using Bytes = As<char, V>;
    using Words = Vector<int16_t, 16>;
    if constexpr (BITS<V> == 8) {
        KILN_BY_WIDTH(int32_t, pmovmskb128, pmovmskb256, (Bytes)x);
    } else if constexpr (BITS<V> > 16) {
        KILN_BY_FLOAT(int32_t, movmsk, (As<If<BITS<V> == 32, float, double>, V>)x);
    } else if constexpr (sizeof(V) == 16) {
        return sign_bits(__builtin_ia32_packsswb128((Words)x, Words{}));
    } else {
        return sign_bits(__builtin_ia32_packsswb128((Words)lower<Half<V>>(x), (Words)upper<Half<V>>(x)));
    }
}

template <class V>
KILN_FAST_PATH bool any(V mask) { return sign_bits((If<BITS<V> == 16, As<char, V>, V>)mask) != 0; }
#endif

#define KILN_COMPARISON(name, op)                                         \
    template <class V>                                                    \
    KILN_FAST_PATH V name(V x, V y) { return (V)(x op y); }               \
    template <class V>                                                    \
    KILN_FAST_PATH bool any_##name(V x, V y) { return any((V)(x op y)); } \
    template <class V>                                                    \
    KILN_FAST_PATH bool all_##name(V x, V y) { return !any((V)~(x op y)); }

KILN_COMPARISON(equal, ==)
KILN_COMPARISON(not_equal, !=)
KILN_COMPARISON(less, <)
KILN_COMPARISON(less_or_equal, <=)
KILN_COMPARISON(greater, >)
KILN_COMPARISON(greater_or_equal, >=)

// Shuffles

// Lane i is x[index[i] % LANES]. Both compilers turn constant indices into the best instruction for them.
template <class V, class I>
KILN_FAST_PATH V permute(V x, I index) {
#if defined(__clang__) && !defined(__AVX2__)
    return __builtin_shufflevector(x, (Unsigned<V>)index);
#elif defined(__clang__)
    using Bytes = As<char, V>;
    using U = Unsigned<V>;
    U wrapped = (U)index & (LANES<V> - 1);
    if constexpr (BITS<V> == 64) {
        return (V)permute((As<float, V>)x, wrapped << 1 | wrapped << 33 | uint64_t(1) << 32);
    } else if constexpr (BITS<V> == 32) {
        KILN_BY_WIDTH(V, vpermilvarps, permvarsf256, (As<float, V>)x, (As<int, V>)index);
    } else if constexpr (BITS<V> == 16) {
        return (V)permute((Bytes)x, wrapped * 0x0202 + 0x0100);
    } else if constexpr (sizeof(V) == 16) {
        return (V)__builtin_ia32_pshufb128((Bytes)x, (Bytes)wrapped);
    } else {
        V exchanged = join<V>(upper<Half<V>>(x), lower<Half<V>>(x));
        V near = (V)__builtin_ia32_pshufb256((Bytes)x, (Bytes)wrapped);
        V far = (V)__builtin_ia32_pshufb256((Bytes)exchanged, (Bytes)wrapped);
        return ((wrapped ^ indices<U>()) & 16) == 0 ? near : far;
    }
#else
    return __builtin_shuffle(x, (Unsigned<V>)index);
#endif
}

// The same over the lanes of x followed by those of y.
template <class V, class I>
KILN_FAST_PATH V permute(V x, V y, I index) {
#if defined(__clang__)
    return ((Unsigned<V>)index & LANES<V>) == 0 ? permute(x, index) : permute(y, index);
#else
    return __builtin_shuffle(x, y, (Unsigned<V>)index);
#endif
}

// An index that is out of range gives zero.
template <class V, class I>
KILN_FAST_PATH V shuffle(V x, I index) { return (Unsigned<V>)index < LANES<V> ? permute(x, index) : V{}; }

// The class library counts on a byte index with its top bit set giving zero.
template <class V, class I>
KILN_FAST_PATH V shuffle_native(V x, I index) {
    if constexpr (BITS<V> > 8) return permute(x, index);
#if defined(__AVX2__)
    else if constexpr (sizeof(V) == 16) return (V)__builtin_ia32_pshufb128((As<char, V>)x, (As<char, V>)index);
#endif
    else return (Signed<V>)index < 0 ? V{} : permute(x, index);
}

// Arithmetic

template <class V>
KILN_FAST_PATH V negate(V x) { return -x; }

template <class V>
KILN_FAST_PATH V absolute(V x) {
    if constexpr (IS_FLOAT<V>) return and_not(x, -V{});
    else return x < 0 ? -x : x;
}

// As x86 does it: y, if either is NaN or both are zeros.
template <class V>
KILN_FAST_PATH V min_native(V x, V y) {
#if defined(__x86_64__)
    if constexpr (IS_FLOAT<V>) { KILN_BY_FLOAT(V, min, x, y); }
#endif
    return x < y ? x : y;
}

template <class V>
KILN_FAST_PATH V max_native(V x, V y) {
#if defined(__x86_64__)
    if constexpr (IS_FLOAT<V>) { KILN_BY_FLOAT(V, max, x, y); }
#endif
    return x > y ? x : y;
}

// NaN wins, and -0 is less than 0.
template <class V>
KILN_FAST_PATH V min(V x, V y) {
    if constexpr (IS_FLOAT<V>) return (x != x) | ((x == y) & ((Signed<V>)x < 0)) ? x : min_native(x, y);
    else return min_native(x, y);
}

template <class V>
KILN_FAST_PATH V max(V x, V y) {
    if constexpr (IS_FLOAT<V>) return (x != x) | ((x == y) & ((Signed<V>)y < 0)) ? x : max_native(x, y);
    else return max_native(x, y);
}

#if defined(__clang__)
template <class V>
KILN_FAST_PATH V add_saturate(V x, V y) { return __builtin_elementwise_add_sat(x, y); }

template <class V>
KILN_FAST_PATH V subtract_saturate(V x, V y) { return __builtin_elementwise_sub_sat(x, y); }

template <class V>
KILN_FAST_PATH V square_root(V x) { return __builtin_elementwise_sqrt(x); }

template <class V>
KILN_FAST_PATH V multiply_add(V x, V y, V z) { return __builtin_elementwise_fma(x, y, z); }
#elif defined(__aarch64__)
#define KILN_SATURATING(name, stem)                                                                    \
    template <class V>                                                                                 \
    KILN_FAST_PATH V name(V x, V y) {                                                                  \
        if constexpr (IS_SIGNED<V>) { KILN_BY_ARRANGEMENT("s" #stem); } else { KILN_BY_ARRANGEMENT("u" #stem); } \
        return x;                                                                                      \
    }
#define KILN_ARRANGED(mnemonic, lanes) __asm__(mnemonic " %0." lanes ", %0." lanes ", %1." lanes : "+w"(x) : "w"(y))
#define KILN_BY_ARRANGEMENT(mnemonic)                               \
    if constexpr (BITS<V> == 8) KILN_ARRANGED(mnemonic, "16b");      \
    else if constexpr (BITS<V> == 16) KILN_ARRANGED(mnemonic, "8h"); \
    else if constexpr (BITS<V> == 32) KILN_ARRANGED(mnemonic, "4s"); \
    else KILN_ARRANGED(mnemonic, "2d")

KILN_SATURATING(add_saturate, qadd)
KILN_SATURATING(subtract_saturate, qsub)

template <class V>
KILN_FAST_PATH V square_root(V x) { KILN_BY_LANE(kiln::square_root(x[i])); }

template <class V>
KILN_FAST_PATH V multiply_add(V x, V y, V z) { KILN_BY_LANE(fused_multiply_add(x[i], y[i], z[i])); }
#else
#define KILN_SATURATING(name, stem, signed_result, unsigned_result)                                            \
    template <class V>                                                                                         \
    KILN_FAST_PATH V name(V x, V y) {                                                                          \
        using In = As<If<BITS<V> == 8, char, short>, V>;                                                       \
        In a = (In)x, b = (In)y;                                                                               \
        if constexpr (BITS<V> > 16 && IS_SIGNED<V>) return signed_result;                                      \
        else if constexpr (BITS<V> > 16) return unsigned_result;                                               \
        else if constexpr (BITS<V> == 8 && IS_SIGNED<V>) { KILN_BY_WIDTH(V, stem##sb128, stem##sb256, a, b); } \
        else if constexpr (BITS<V> == 8) { KILN_BY_WIDTH(V, stem##usb128, stem##usb256, a, b); }               \
        else if constexpr (IS_SIGNED<V>) { KILN_BY_WIDTH(V, stem##sw128, stem##sw256, a, b); }                 \
        else { KILN_BY_WIDTH(V, stem##usw128, stem##usw256, a, b); }                                           \
    }

// What a signed sum or difference that starts from x overflows to.
template <class V>
KILN_FAST_PATH V limit_beyond(V x) { return (x >> (BITS<V> - 1)) ^ GREATEST<V>; }

KILN_SATURATING(add_saturate, padd, (~(x ^ y) & (x ^ (x + y))) < 0 ? limit_beyond(x) : x + y, min(x, ~y) + y)
KILN_SATURATING(subtract_saturate, psub, ((x ^ y) & (x ^ (x - y))) < 0 ? limit_beyond(x) : x - y, max(x, y) - y)

template <class V>
KILN_FAST_PATH V square_root(V x) { KILN_BY_FLOAT(V, sqrt, x); }

template <class V>
KILN_FAST_PATH V multiply_add(V x, V y, V z) {
#if defined(__FMA__)
    KILN_BY_FLOAT(V, vfmadd, x, y, z);
#else
    KILN_BY_LANE(fused_multiply_add(x[i], y[i], z[i]));
#endif
}
#endif

#if defined(__SSE4_1__)
#define KILN_ROUNDING(name, mode) \
    template <class V>            \
    KILN_FAST_PATH V name(V x) { KILN_BY_FLOAT(V, round, x, mode); }
#else
#define KILN_ROUNDING(name, mode) \
    template <class V>            \
    KILN_FAST_PATH V name(V x) { KILN_BY_LANE(kiln::name(x[i])); }
#endif

KILN_ROUNDING(round_to_even, 8)
KILN_ROUNDING(floor, 9)
KILN_ROUNDING(ceiling, 10)
KILN_ROUNDING(truncate, 11)

template <class V>
KILN_FAST_PATH V shift_left(V x, int32_t count) { return (V)((Unsigned<V>)x << (count & (BITS<V> - 1))); }

template <class V>
KILN_FAST_PATH V shift_right_logical(V x, int32_t count) { return (V)((Unsigned<V>)x >> (count & (BITS<V> - 1))); }

template <class V>
KILN_FAST_PATH V shift_right(V x, int32_t count) {
    if constexpr (IS_SIGNED<V>) return (V)((Signed<V>)x >> (count & (BITS<V> - 1)));
    else return shift_right_logical(x, count);
}

// Adds neighbours, then neighbouring pairs, and so on up to Span lanes. Rounding makes that order matter.
template <int Span, class V>
KILN_FAST_PATH V sum_groups(V x) {
    if constexpr (Span > 2) x = sum_groups<Span / 2>(x);
    return x + permute(x, indices<Unsigned<V>>() ^ (Span / 2));
}

template <class V>
KILN_FAST_PATH Scalar<V> sum(V x) {
    if constexpr (sizeof(V) == 16) return element(sum_groups<LANES<V>>(x));
    else if constexpr (IS_FLOAT<V>) return sum(lower<Half<V>>(x)) + sum(upper<Half<V>>(x));
    else return sum(lower<Half<V>>(x) + upper<Half<V>>(x));
}

template <class V>
KILN_FAST_PATH Scalar<V> dot(V x, V y) { return sum(x * y); }

// Conversions

// Converts as many of the first lanes as R has, or all of them followed by zeros.
template <class R, class V>
KILN_FAST_PATH R convert(V x) {
    if constexpr (LANES<R> > LANES<V>) return convert<R>(join<Vector<Lane<V>, 2 * sizeof(V)>>(x));
    else return __builtin_convertvector(lower<Vector<Lane<V>, LANES<R> * sizeof(Lane<V>)>>(x), R);
}

template <class R, class V>
KILN_FAST_PATH R widen_lower(V x) { return Positions<LANES<R>>::template widen<R>(x); }

template <class R, class V>
KILN_FAST_PATH R widen_upper(V x) { return widen_lower<R>(Positions<LANES<V>>::template pick<LANES<R>, 1>(x, x)); }

template <class R, class V>
KILN_FAST_PATH R narrow(V low, V high) {
    if constexpr (IS_FLOAT<V>) return join<R>(convert<Half<R>>(low), convert<Half<R>>(high));
    else return Positions<LANES<R>>::template pick<0, 2>((R)low, (R)high);
}

template <class R, class V>
KILN_FAST_PATH R narrow_saturate(V low, V high) {
    V least = broadcast<V>(LEAST<R>), greatest = broadcast<V>(GREATEST<R>);
    return narrow<R>(min(max(low, least), greatest), min(max(high, least), greatest));
}

#if defined(__x86_64__)
// g++ folds a truncating instruction on a constant by saturating, which is not what the instruction does.
template <class V>
KILN_FAST_PATH V unfolded(V x) {
#if !defined(__clang__)
    __asm__("" : "+x"(x));
#endif
    return x;
}

// What does not fit becomes INT32_MIN.
template <class R, class V>
KILN_FAST_PATH R to_int32_native(V x) {
    if constexpr (BITS<V> == 32) { KILN_BY_WIDTH(R, cvttps2dq, cvttps2dq256, unfolded(x)); }
    else { KILN_BY_WIDTH(R, cvttpd2dq, cvttpd2dq256, unfolded(x)); }
}

// What does not fit becomes INT64_MIN.
template <class R, class V>
KILN_FAST_PATH R to_int64_native(V x) { return convert<R>(absolute(x) < 0x1p63 ? x : broadcast<V>(-0x1p63)); }
#endif

// Saturates, and turns NaN into 0.
template <class R, class V>
KILN_FAST_PATH R to_integer(V x) {
    R too_great = (R)(x >= Lane<V>(GREATEST<R> / 2 + 1) * 2), too_small = (R)(x < Lane<V>(LEAST<R>));
#if defined(__x86_64__)
    if constexpr (BITS<R> == 32 && IS_SIGNED<R>) return (to_int32_native<R>(x) ^ too_great) & (R)(x == x);
#endif
    R fitting = convert<R>((V)((R)x & (R)(x == x) & ~(too_great | too_small)));
    return fitting | (too_great & GREATEST<R>) | (too_small & LEAST<R>);
}

}  // namespace kiln::simd
