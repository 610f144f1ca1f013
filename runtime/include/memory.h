// The fast paths of allocation, the write barrier and thread transitions. runtime/src/gc has the rest.

extern "C" {
int kiln_start(int argc, char** argv, const kiln::ProgramImage* image);
void kiln_start_library(const kiln::ProgramImage* image);
Object* kiln_allocate(kiln::ThreadContext* t, kiln::Descriptor* type);
Object* kiln_allocate_array(kiln::ThreadContext* t, kiln::Descriptor* type, uint64_t length);
extern volatile uint8_t kiln_allocation_has_failed;
void kiln_write_barrier(void* slot);
void kiln_write_barrier_range(void* start, uintptr_t bytes);
void kiln_stop_at_poll(kiln::ThreadContext* t);
void kiln_enter_native(kiln::ThreadContext* t);
void kiln_wait_for_collection(kiln::ThreadContext* t);
kiln::ThreadContext* kiln_enter_managed(kiln::ManagedEntry* entry, void* stack_top);
void kiln_leave_managed(kiln::ThreadContext* t, kiln::ManagedEntry* entry);
}

// A slow path that saves the registers itself, so that the fast path around it need not.
#if defined(__clang__)
#define KILN_SLOW_PATH inline __attribute__((noinline, cold, preserve_most))
#else
#define KILN_SLOW_PATH inline __attribute__((noinline, cold))
#endif

namespace kiln {

KILN_SLOW_PATH Object* allocate_slowly(ThreadContext* t, Descriptor* type) { return kiln_allocate(t, type); }

KILN_SLOW_PATH Object* allocate_array_slowly(ThreadContext* t, Descriptor* type, uint64_t length) {
    return kiln_allocate_array(t, type, length);
}

KILN_SLOW_PATH void log_line(void* slot) { kiln_write_barrier(slot); }

KILN_SLOW_PATH void stop_at_poll(ThreadContext* t) { kiln_stop_at_poll(t); }

// Hides where a new object lies. Otherwise the compiler could hold it as only an offset from the one before it.
KILN_FAST_PATH Object* unrelated(void* address) {
    __asm__("" : "+r"(address));
    if (!address) __builtin_unreachable();
    return (Object*)address;
}

// The memory is already zero.
KILN_FAST_PATH Object* allocate(ThreadContext* t, Descriptor* type, uint32_t size) {
    Object* object = (Object*)t->allocation_cursor;
    uintptr_t end = (uintptr_t)object + size;
    if (KILN_UNLIKELY(end > (uintptr_t)t->allocation_limit)) {
        object = allocate_slowly(t, type);
    } else {
        t->allocation_cursor = (uint8_t*)end;
        object->descriptor = type;
    }
    return unrelated(object);
}

KILN_FAST_PATH Object* allocate_finalizable(ThreadContext* t, Descriptor* type) { return kiln_allocate(t, type); }

// Whether some object has been made although the heap was full.
KILN_FAST_PATH int32_t allocation_has_failed() { return kiln_allocation_has_failed; }

// Null when the array is too long or memory is exhausted.
KILN_FAST_PATH Object* allocate_array(ThreadContext* t, Descriptor* type, uint32_t base_size, uint32_t component_size,
                                      uint64_t length) {
    // At least one byte follows the elements, so that a pointer to their end keeps the array alive. A string's
    // terminator serves as that byte.
    uint64_t size = ((base_size & ~3u) + length * component_size + object_layout::ALIGNMENT) &
                    ~(uint64_t)(object_layout::ALIGNMENT - 1);
    ArrayHeader* array = (ArrayHeader*)t->allocation_cursor;
    uintptr_t end = (uintptr_t)array + size;
    if (KILN_UNLIKELY(length > object_layout::MAXIMUM_ARRAY_LENGTH || end > (uintptr_t)t->allocation_limit)) {
        return allocate_array_slowly(t, type, length);
    }
    t->allocation_cursor = (uint8_t*)end;
    array->descriptor = type;
    array->length = (uint32_t)length;
    return unrelated(array);
}

KILN_FAST_PATH Object* allocate_described(ThreadContext* t, int64_t address) {
    Descriptor* type = (Descriptor*)address;
    if (KILN_UNLIKELY(type->flags & type_flags::HAS_FINALIZER)) return allocate_slowly(t, type);
    return allocate(t, type, type->base_size);
}

KILN_FAST_PATH Object* allocate_described_array(ThreadContext* t, int64_t address, int64_t length) {
    Descriptor* type = (Descriptor*)address;
    return allocate_array(t, type, type->base_size, type->component_size, length);
}

// Follows a store of a reference to any address. One outside the heap wraps around to some line, which is harmless.
KILN_FAST_PATH void write_barrier(ThreadContext* t, void* slot) {
    uint8_t state = t->line_states[((uintptr_t)slot >> heap_line::SHIFT) & t->line_mask];
    if (KILN_UNLIKELY(state == heap_line::WATCHED)) log_line(slot);
}

KILN_FAST_PATH void write_barrier_range(ThreadContext* t, void* start, uintptr_t bytes) {
    if (__builtin_constant_p(bytes) && bytes != 0 && bytes <= (1u << heap_line::SHIFT)) {
        write_barrier(t, start);
        if (bytes > sizeof(Object*)) write_barrier(t, (uint8_t*)start + bytes - 1);
    } else {
        kiln_write_barrier_range(start, bytes);
    }
}

// The store has release ordering, so another thread that finds the object also finds its header and fields.
KILN_FAST_PATH void store_reference(ThreadContext* t, Object** slot, Object* value) {
    __atomic_store_n(slot, value, __ATOMIC_RELEASE);
    write_barrier(t, slot);
}

KILN_FAST_PATH void poll(ThreadContext* t) {
    if (KILN_UNLIKELY(*(volatile uint32_t*)&t->poll)) stop_at_poll(t);
}

// The calling function's frame must stay in place until leave_native, so these two are always inlined.
KILN_INLINE void enter_native(ThreadContext* t) { kiln_enter_native(t); }

KILN_INLINE void leave_native(ThreadContext* t) {
    __atomic_store_n(&t->in_native_mode, 0, __ATOMIC_SEQ_CST);
    if (KILN_UNLIKELY(__atomic_load_n(&t->poll, __ATOMIC_SEQ_CST))) kiln_wait_for_collection(t);
    // A tail call would give the frame up while the collector may be reading it.
    __asm__ volatile("");
}

// The collector reads the caller's frame while the function runs, so nothing in that frame may change meanwhile.
template <class Result, class... Parameters, class... Arguments>
static NO_INLINE Result call_native(ThreadContext* t, Result (*function)(Parameters...), Arguments... arguments) {
    struct NativeMode {
        ThreadContext* t;
        __attribute__((always_inline)) ~NativeMode() { leave_native(t); }
    };
    enter_native(t);
    NativeMode until_return{t};
    return function(arguments...);
}

// The address of a P/Invoke's function, once it has been found. Each has a number of its own.
template <uint64_t Import>
inline void* imported_function;

template <uint64_t Import>
KILN_INLINE Addr import_cell() {
    return (Addr)&imported_function<Import>;
}

// An address above all the variables of the calling function. On ARM64 some may lie above its frame record.
#if defined(__aarch64__) && defined(__clang__)
#define KILN_FRAME_TOP __builtin_sponentry()
#elif defined(__aarch64__)
#define KILN_FRAME_TOP __builtin_dwarf_cfa()
#else
#define KILN_FRAME_TOP __builtin_frame_address(0)
#endif

// Keeps the thread in managed mode while a function that native code has called runs.
struct ManagedMode {
    ManagedEntry entry;
    ThreadContext* thread;

    __attribute__((always_inline)) ManagedMode() : thread(kiln_enter_managed(&entry, KILN_FRAME_TOP)) {}
    __attribute__((always_inline)) ~ManagedMode() { kiln_leave_managed(thread, &entry); }
};

}  // namespace kiln
