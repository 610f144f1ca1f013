// What System.Runtime.Intrinsics.X86 has beyond simd.h. An immediate operand is an ordinary argument here, so that it
// need not be constant. When it is, the C++ compiler folds the arithmetic on it and finds the instruction.

#if defined(__x86_64__)
namespace kiln::x86 {

using namespace simd;

// How the built-in functions spell integers as wide as the lanes of V.
template <class V>
using Control = As<If<BITS<V> == 32, int, long long>, V>;

// Instructions that are known by their mnemonics

#define KILN_INSTRUCTION_AS(name, Operand, narrow, wide) \
    template <class R, class V, class... W>              \
    KILN_FAST_PATH R name(V x, W... y) { KILN_BY_WIDTH(R, narrow, wide, (As<Operand, V>)x, (As<Operand, V>)y...); }
#define KILN_INSTRUCTION(name, Operand) KILN_INSTRUCTION_AS(name, Operand, name##128, name##256)
#define KILN_FLOAT_INSTRUCTION(name, Operand) KILN_INSTRUCTION_AS(name, Operand, name, name##256)

KILN_INSTRUCTION(packssdw, int)
KILN_INSTRUCTION(packsswb, short)
KILN_INSTRUCTION(packusdw, int)
KILN_INSTRUCTION(packuswb, short)
KILN_INSTRUCTION(pavgb, char)
KILN_INSTRUCTION(pavgw, short)
KILN_INSTRUCTION(phaddd, int)
KILN_INSTRUCTION(phaddsw, short)
KILN_INSTRUCTION(phaddw, short)
KILN_INSTRUCTION(phsubd, int)
KILN_INSTRUCTION(phsubsw, short)
KILN_INSTRUCTION(phsubw, short)
KILN_INSTRUCTION(pmaddubsw, char)
KILN_INSTRUCTION(pmaddwd, short)
KILN_INSTRUCTION(pmuldq, int)
KILN_INSTRUCTION(pmulhrsw, short)
KILN_INSTRUCTION(pmulhuw, short)
KILN_INSTRUCTION(pmulhw, short)
KILN_INSTRUCTION(pmuludq, int)
KILN_INSTRUCTION(psadbw, char)
KILN_INSTRUCTION(pshufb, char)
KILN_INSTRUCTION(psignb, char)
KILN_INSTRUCTION(psignd, int)
KILN_INSTRUCTION(psignw, short)
KILN_INSTRUCTION_AS(psllvd, int, psllv4si, psllv8si)
KILN_INSTRUCTION_AS(psllvq, long long, psllv2di, psllv4di)
KILN_INSTRUCTION_AS(psravd, int, psrav4si, psrav8si)
KILN_INSTRUCTION_AS(psrlvd, int, psrlv4si, psrlv8si)
KILN_INSTRUCTION_AS(psrlvq, long long, psrlv2di, psrlv4di)
KILN_FLOAT_INSTRUCTION(addsubpd, double)
KILN_FLOAT_INSTRUCTION(addsubps, float)
KILN_FLOAT_INSTRUCTION(cvtpd2dq, double)
KILN_FLOAT_INSTRUCTION(cvtps2dq, float)
KILN_FLOAT_INSTRUCTION(haddpd, double)
KILN_FLOAT_INSTRUCTION(haddps, float)
KILN_FLOAT_INSTRUCTION(hsubpd, double)
KILN_FLOAT_INSTRUCTION(hsubps, float)
KILN_FLOAT_INSTRUCTION(rcpps, float)
KILN_FLOAT_INSTRUCTION(rsqrtps, float)

template <class V>
KILN_FAST_PATH V phminposuw(V x) { return (V)__builtin_ia32_phminposuw128((As<short, V>)x); }

// Comparisons

template <class V>
KILN_FAST_PATH V unordered(V x, V y) { return (V)((x != x) | (y != y)); }

// The modes from 16 up differ only in the exceptions that they signal, which .NET masks.
template <class V>
KILN_FAST_PATH V compare(V x, V y, int32_t mode) {
    Signed<V> mask = {};
    switch (mode & 11) {
        case 0: mask = (Signed<V>)(x == y); break;
        case 1: mask = (Signed<V>)(x < y); break;
        case 2: mask = (Signed<V>)(x <= y); break;
        case 3: mask = (Signed<V>)unordered(x, y); break;
        case 8: mask = (Signed<V>)~((x < y) | (x > y)); break;
        case 9: mask = (Signed<V>)~(x >= y); break;
        case 10: mask = (Signed<V>)~(x > y); break;
    }
    return (V)(mode & 4 ? ~mask : mask);
}

// Whether x and y have no bit in common. Of floats, only the signs count.
template <class V>
KILN_FAST_PATH bool test_z(V x, V y) {
    if constexpr (IS_FLOAT<V>) return !any((Signed<V>)x & (Signed<V>)y);
    else { KILN_BY_WIDTH(bool, ptestz128, ptestz256, (As<long long, V>)x, (As<long long, V>)y); }
}

template <class V>
KILN_FAST_PATH bool test_c(V x, V y) { return test_z((V)~(Signed<V>)x, y); }

template <class V>
KILN_FAST_PATH bool test_neither(V x, V y) { return !test_z(x, y) && !test_c(x, y); }

// Shifts, whose count is a number or the low 64 bits of a vector, and is not masked

template <class C>
KILN_FAST_PATH uint64_t count_of(C count) {
    if constexpr (sizeof(C) == 16) return ((As<uint64_t, C>)count)[0];
    else return count;
}

template <class V, class C>
KILN_FAST_PATH V shift_out_left(V x, C count) {
    return count_of(count) < BITS<V> ? shift_left(x, count_of(count)) : V{};
}

template <class V, class C>
KILN_FAST_PATH V shift_out_right(V x, C count) {
    return count_of(count) < BITS<V> ? shift_right_logical(x, count_of(count)) : V{};
}

template <class V, class C>
KILN_FAST_PATH V shift_in_sign(V x, C count) {
    return shift_right(x, count_of(count) < BITS<V> ? count_of(count) : -1);
}

// Shuffles. Most act on each 128-bit half of a wider vector on its own.

template <class V>
KILN_FAST_PATH V align_right(V high, V low, int32_t count) {
    using Bytes = As<uint8_t, V>;
    Bytes i = indices<Bytes>(), source = (i & 15) + uint8_t(count < 32 ? count : 32);
    Bytes index = (i & 16) + (source & 15) + (source & 16) * uint8_t(sizeof(V) / 16);
    return (V)(source < 32 ? permute((Bytes)low, (Bytes)high, index) : Bytes{});
}

template <class V>
KILN_FAST_PATH V shift_bytes_left(V x, int32_t count) { return align_right(x, V{}, count < 16 ? 16 - count : 0); }

template <class V>
KILN_FAST_PATH V shift_bytes_right(V x, int32_t count) { return align_right(V{}, x, count); }

template <int High, class V>
KILN_FAST_PATH V unpack(V x, V y) {
    constexpr int last = 128 / BITS<V> - 1;
    auto i = indices<Unsigned<V>>();
    return permute(x, y, i - (i & last) + ((i & last) + High * (last + 1)) / 2 + (i & 1) * LANES<V>);
}

// Indices within each group of 2 or 4 lanes, which the control gives in fields of 1 or 2 bits.
template <int Group, class V>
KILN_FAST_PATH Unsigned<V> chosen(int32_t control) {
    auto i = indices<Unsigned<V>>(), field = Group == 2 ? i : (i & 3) * 2;
    return i - (i & (Group - 1)) + ((broadcast<Unsigned<V>>(control) >> field) & (Group - 1));
}

template <int Group, class V>
KILN_FAST_PATH V shuffle_groups(V x, int32_t control) { return permute(x, chosen<Group, V>(control)); }

// The first half of each group comes from x, and the second from y.
template <int Group, class V>
KILN_FAST_PATH V shuffle_groups(V x, V y, int32_t control) {
    return permute(x, y, chosen<Group, V>(control) + (indices<Unsigned<V>>() / (Group / 2) & 1) * LANES<V>);
}

template <int High, class V>
KILN_FAST_PATH V shuffle_words(V x, int32_t control) {
    auto i = indices<Unsigned<V>>();
    return permute(x, (i & 4) == High * 4 ? chosen<4, V>(control) : i);
}

template <class V, class I>
KILN_FAST_PATH V permute_in_halves(V x, I control) { KILN_BY_FLOAT(V, vpermilvar, x, (Control<V>)control); }

template <class V>
KILN_FAST_PATH V permute_halves(V x, V y, int32_t control) {
    using U = As<uint64_t, V>;
    U i = indices<U>(), field = broadcast<U>(control) >> (i & 2) * 2;
    return (V)((field & 8) == 0 ? permute((U)x, (U)y, (field & 3) * 2 + (i & 1)) : U{});
}

template <int Odd, class V>
KILN_FAST_PATH V duplicate(V x) { return permute(x, indices<Unsigned<V>>() / 2 * 2 + Odd); }

template <class V>
KILN_FAST_PATH V move_high_to_low(V x, V y) { return shuffle_groups<4>(y, x, 0xee); }

template <class V>
KILN_FAST_PATH V move_low_to_high(V x, V y) { return shuffle_groups<4>(x, y, 0x44); }

template <class V>
KILN_FAST_PATH V blend(V x, V y, int32_t control) {
    return ((broadcast<Unsigned<V>>(control) >> (indices<Unsigned<V>>() & 7)) & 1) == 0 ? x : y;
}

// Integers are blended byte by byte, whatever their size.
template <class V>
KILN_FAST_PATH V blend_by_signs(V x, V y, V mask) {
    using S = If<IS_FLOAT<V>, Signed<V>, As<int8_t, V>>;
    return (V)((S)mask < 0 ? (S)y : (S)x);
}

template <class V>
KILN_FAST_PATH V move_scalar(V x, V y) { return blend(x, y, 1); }

template <class V>
KILN_FAST_PATH V move_scalar(V x) { return move_scalar(V{}, x); }

template <class V, class T>
KILN_FAST_PATH V insert(V x, T value, int32_t index) { return with_element(x, index, value); }

template <class V>
KILN_FAST_PATH V insertps(V x, V y, int32_t control) {
    return blend(with_element(x, control >> 4, element(y, control >> 6)), V{}, control);
}

template <class R, class V>
KILN_FAST_PATH R extract_half(V x, int32_t index) { return index & 1 ? upper<R>(x) : lower<R>(x); }

template <class V, class H>
KILN_FAST_PATH V insert_half(V x, H half, int32_t index) {
    return index & 1 ? with_upper(x, half) : with_lower(x, half);
}

template <class R, class V>
KILN_FAST_PATH R broadcast_first(V x) { return broadcast<R>(x[0]); }

// Arithmetic

template <class V>
KILN_FAST_PATH V not_and(V x, V y) { return and_not(y, x); }

template <class V>
KILN_FAST_PATH V multiply_subtract(V x, V y, V z) { return multiply_add(x, y, -z); }

template <class V>
KILN_FAST_PATH V multiply_add_negated(V x, V y, V z) { return multiply_add(-x, y, z); }

template <class V>
KILN_FAST_PATH V multiply_subtract_negated(V x, V y, V z) { return multiply_add(-x, y, -z); }

template <class V>
KILN_FAST_PATH V multiply_add_subtract(V x, V y, V z) { KILN_BY_FLOAT(V, vfmaddsub, x, y, z); }

template <class V>
KILN_FAST_PATH V multiply_subtract_add(V x, V y, V z) { return multiply_add_subtract(x, y, -z); }

template <class V>
KILN_FAST_PATH V dot_product(V x, V y, int32_t control) {
    V sums = sum_groups<128 / BITS<V>>(blend(V{}, x * y, (control >> 4) * 0x11));
    return blend(V{}, sums, (control & 15) * 0x11);
}

template <class R, class V>
KILN_FAST_PATH R mpsadbw(V x, V y, int32_t control) {
    R sums = {};
    for (int i = 0; i < LANES<R>; i++) {
        int start = i / 8 * 16, choice = control >> i / 8 * 3;
        int window = start + (choice & 4) + i % 8, block = start + (choice & 3) * 4;
        for (int k = 0; k < 4; k++) sums[i] += __builtin_abs(x[window + k] - y[block + k]);
    }
    return sums;
}

// Conversions

template <class V, class T>
KILN_FAST_PATH V convert_scalar(V x, T value) {
    if constexpr (sizeof(T) == 16) return with_element(x, 0, value[0]);
    else return with_element(x, 0, value);
}

#define KILN_TO_INTEGER(name, R, single, twice)                                   \
    template <class V>                                                            \
    KILN_FAST_PATH R name(V x) {                                                  \
        if constexpr (BITS<V> == 32) return __builtin_ia32_##single(unfolded(x)); \
        else return __builtin_ia32_##twice(unfolded(x));                          \
    }

KILN_TO_INTEGER(round_to_int32, int32_t, cvtss2si, cvtsd2si)
KILN_TO_INTEGER(round_to_int64, int64_t, cvtss2si64, cvtsd2si64)
KILN_TO_INTEGER(truncate_to_int32, int32_t, cvttss2si, cvttsd2si)
KILN_TO_INTEGER(truncate_to_int64, int64_t, cvttss2si64, cvttsd2si64)

// Memory

template <class R>
KILN_FAST_PATH R load_scalar(Addr source) { return create<R>(UNALIGNED(Lane<R>, source)); }

template <class R>
KILN_FAST_PATH R load_broadcast(Addr source) { return broadcast<R>(UNALIGNED(Lane<R>, source)); }

template <class R>
KILN_FAST_PATH R load_twice(Addr source) { return join<R>(UNALIGNED(Half<R>, source), UNALIGNED(Half<R>, source)); }

template <class Source, class R>
KILN_FAST_PATH R load_extending(Addr source, R) {
    using Narrow = Vector<Lane<Source>, LANES<R> * sizeof(Lane<Source>)>;
    return convert<R>(UNALIGNED(Narrow, source));
}

template <int High, class V>
KILN_FAST_PATH V load_half(V x, Addr source) {
    return (V)with_element((As<double, V>)x, High, UNALIGNED(double, source));
}

template <int High, class V>
KILN_FAST_PATH void store_half(Addr destination, V x) { UNALIGNED(double, destination) = ((As<double, V>)x)[High]; }

template <class V>
KILN_FAST_PATH void store_scalar(Addr destination, V x) { UNALIGNED(Lane<V>, destination) = x[0]; }

template <class V>
KILN_FAST_PATH V load_masked(Addr source, V mask) {
    using M = Control<V>;
    if constexpr (BITS<V> == 32) { KILN_BY_WIDTH(V, maskloadd, maskloadd256, (M*)source, (M)mask); }
    else { KILN_BY_WIDTH(V, maskloadq, maskloadq256, (M*)source, (M)mask); }
}

template <class V>
KILN_FAST_PATH void store_masked(Addr destination, V mask, V x) {
    using M = Control<V>;
    if constexpr (BITS<V> == 32) { KILN_BY_WIDTH(void, maskstored, maskstored256, (M*)destination, (M)mask, (M)x); }
    else { KILN_BY_WIDTH(void, maskstoreq, maskstoreq256, (M*)destination, (M)mask, (M)x); }
}

template <class V>
KILN_FAST_PATH void maskmovdqu(V x, V mask, Addr destination) {
    __builtin_ia32_maskmovdqu((As<char, V>)x, (As<char, V>)mask, (char*)destination);
}

// Separate loads, which are as fast as the instruction on most processors. Lanes without an index are zero.
template <class R, class I>
KILN_FAST_PATH R gather(R fallback, Addr base, I index, R mask, int32_t scale) {
    constexpr int count = LANES<R> < LANES<I> ? LANES<R> : LANES<I>;
    R result = {};
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        result[i] = ((Signed<R>)mask)[i] < 0 ? UNALIGNED(Lane<R>, base + int64_t(index[i]) * scale) : fallback[i];
    }
    return result;
}

template <class R, class I>
KILN_FAST_PATH R gather(Addr base, I index, int32_t scale) {
    return gather(R{}, base, index, all_bits_set<R>(), scale);
}

template <int Locality>
KILN_FAST_PATH void prefetch(int64_t address) { __builtin_prefetch((void*)address, 0, Locality); }

KILN_INLINE void sfence() { __builtin_ia32_sfence(); }

KILN_INLINE void lfence() { __builtin_ia32_lfence(); }

KILN_INLINE void mfence() { __builtin_ia32_mfence(); }

KILN_INLINE void pause() { __builtin_ia32_pause(); }

KILN_INLINE void cpuid(Addr registers, int32_t leaf, int32_t subleaf) {
    int32_t* out = (int32_t*)registers;
    __asm__ volatile("cpuid" : "=a"(out[0]), "=b"(out[1]), "=c"(out[2]), "=d"(out[3]) : "a"(leaf), "c"(subleaf));
}

// Integers

#define KILN_BY_SIZE(name, narrow, wide)                                    \
    template <class T, class U>                                             \
    KILN_FAST_PATH T name(T x, U y) {                                       \
        if constexpr (sizeof(T) == 4) return __builtin_ia32_##narrow(x, y); \
        else return __builtin_ia32_##wide(x, y);                            \
    }

KILN_BY_SIZE(bextr, bextr_u32, bextr_u64)
KILN_BY_SIZE(bzhi, bzhi_si, bzhi_di)
KILN_BY_SIZE(crc32, crc32si, crc32di)
KILN_BY_SIZE(pdep, pdep_si, pdep_di)
KILN_BY_SIZE(pext, pext_si, pext_di)

#if defined(__SSE4_2__)
KILN_INLINE int32_t crc32_byte(int32_t crc, int32_t data) { return __builtin_ia32_crc32qi(crc, data); }

KILN_INLINE int32_t crc32_word(int32_t crc, int32_t data) { return __builtin_ia32_crc32hi(crc, data); }
#endif

template <class T>
KILN_FAST_PATH T bextr(T x, int32_t start, int32_t length) { return bextr(x, start | length << 8); }

template <class T>
KILN_FAST_PATH T andn(T x, T y) { return ~x & y; }

template <class T>
KILN_FAST_PATH T blsi(T x) { return x & -x; }

template <class T>
KILN_FAST_PATH T blsmsk(T x) { return x ^ (x - 1); }

template <class T>
KILN_FAST_PATH T blsr(T x) { return x & (x - 1); }

KILN_INLINE int32_t multiply_high(int32_t x, int32_t y) { return uint64_t(uint32_t(x)) * uint32_t(y) >> 32; }

KILN_INLINE int64_t multiply_high(int64_t x, int64_t y) { return __uint128_t(uint64_t(x)) * uint64_t(y) >> 64; }

// The unsigned quotient of a number twice as wide as T, which must fit.
template <class T>
KILN_FAST_PATH T divide_wide(T low, T high, T divisor) {
    __asm__ volatile("div %2" : "+a"(low), "+d"(high) : "r"(divisor) : "cc");
    return low;
}

template <class T>
KILN_FAST_PATH T divide_wide_signed(T low, T high, T divisor) {
    __asm__ volatile("idiv %2" : "+a"(low), "+d"(high) : "r"(divisor) : "cc");
    return low;
}

template <class T>
KILN_FAST_PATH bool signed_quotient_fits(T low, T high, T divisor) {
    constexpr int bits = 8 * sizeof(T);
    __int128_t dividend = __uint128_t(high) << bits | If<bits == 32, uint32_t, uint64_t>(low);
    auto magnitude = [](__int128_t x) { return x < 0 ? -__uint128_t(x) : __uint128_t(x); };
    // A negative quotient can be one further from zero.
    __uint128_t too_large = (__uint128_t(1) << (bits - 1)) + ((high ^ divisor) < 0);
    return magnitude(dividend) < too_large * magnitude(divisor);
}

// Instructions beyond x86-64-v3. In assembly they need no compiler option, and stay behind the test for them.

KILN_INLINE bool has_aes() { return __builtin_cpu_supports("aes"); }

KILN_INLINE bool has_pclmul() { return __builtin_cpu_supports("pclmul"); }

#define KILN_ASSEMBLE(text, x, y) __asm__ volatile(text : "=x"(x) : "x"(x), "x"(y))
#define KILN_AES_ROUND(name)                          \
    template <class V>                                \
    KILN_FAST_PATH V name(V state, V key) {           \
        KILN_ASSEMBLE(#name " %2, %1, %0", state, key); \
        return state;                                 \
    }

KILN_AES_ROUND(vaesenc)
KILN_AES_ROUND(vaesenclast)
KILN_AES_ROUND(vaesdec)
KILN_AES_ROUND(vaesdeclast)

template <class V>
KILN_FAST_PATH V vaesimc(V key) {
    KILN_ASSEMBLE("vaesimc %1, %0", key, key);
    return key;
}

template <class V>
KILN_FAST_PATH V vaeskeygenassist(V key, int32_t round_constant) {
    KILN_ASSEMBLE("vaeskeygenassist $0, %1, %0", key, key);
    return key ^ (V)i32x4{0, round_constant, 0, round_constant};
}

template <class V>
KILN_FAST_PATH V vpclmulqdq(V x, V y, int32_t halves) {
    switch (halves & 0x11) {
        case 0x00: KILN_ASSEMBLE("vpclmulqdq $0x00, %2, %1, %0", x, y); break;
        case 0x01: KILN_ASSEMBLE("vpclmulqdq $0x01, %2, %1, %0", x, y); break;
        case 0x10: KILN_ASSEMBLE("vpclmulqdq $0x10, %2, %1, %0", x, y); break;
        default: KILN_ASSEMBLE("vpclmulqdq $0x11, %2, %1, %0", x, y);
    }
    return x;
}

}  // namespace kiln::x86
#endif
