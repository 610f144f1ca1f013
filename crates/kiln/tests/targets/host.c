/* Calls the library from four threads while they collect its garbage. With an argument, lets an exception out. */
#include "libtally.h"

#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 40, LENGTH = 5000 };

static pthread_barrier_t start;

/* Enters the library again, from inside it. */
static int64_t twice(int64_t value) {
    if (value % 2500 == 0) tally_collect(value == LENGTH ? 0 : 2);
    return 2 * value;
}

static void* work(void* unused) {
    /* The first calls race to start the runtime. */
    pthread_barrier_wait(&start);
    for (int round = 0; round < ROUNDS; round++) {
        intptr_t first = tally_new(LENGTH), second = tally_new(round);
        assert(tally_sum(first, twice) == (int64_t)LENGTH * (LENGTH + 1));
        assert(tally_sum(second, twice) == round * (round + 1));
    }
    assert(tally_calls_on_this_thread() == 2 * ROUNDS);
    return unused;
}

int main(int argc, char** argv) {
    if (argv[1]) return tally_divide(argc, 0);
    pthread_t threads[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    assert(tally_collect(0) > ROUNDS);
    assert(tally_finalized() > THREADS * ROUNDS);
    assert(tally_calls_on_this_thread() == 0);
    assert(signal(SIGSEGV, SIG_DFL) == SIG_DFL && signal(SIGPIPE, SIG_DFL) == SIG_DFL);
    for (int i = 1; i < 1000; i++) assert(tally_cube_root(i) == cbrt(i));

    Chain last = {NULL, {0}, Side_Left}, chain = {&last, {0, 0, 3}, Side_Right};
    Point point = {1, 2, 3};
    Packed packed = {1, 5};
    Bits bits = {0.5f};
    point = tally_scale(point, &chain, packed, bits);
    printf("%d %g %g %g\n", tally_initializations(), point.X, point.Y, point.Z);
}
