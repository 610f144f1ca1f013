// Threads share the counters without locks. The few counts that this loses change no decision.

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

namespace kiln {

uint64_t* kiln_counters;

__attribute__((constructor)) static void map_counters() {
    int file = open(FILE_NAME, O_RDWR);
    kiln_counters = (uint64_t*)mmap(nullptr, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (kiln_counters == MAP_FAILED) {
        perror("kiln: cannot open the file for the training run's counts");
        _exit(1);
    }
    close(file);
}

// A target with no slot wears down the weakest one, so those that dominate get a slot however late they come.
void kiln_count_target(uint64_t* site, uint64_t target) {
    struct Slot {
        uint64_t target, count;
    };
    site[0]++;
    Slot *slots = (Slot*)(site + 1), *weakest = slots;
    for (Slot* slot = slots; slot < slots + TARGETS; slot++) {
        if (slot->target == target) {
            slot->count++;
            return;
        }
        if (slot->count < weakest->count) weakest = slot;
    }
    uint64_t count = weakest->count;
    *weakest = count <= 1 ? Slot{target, 1} : Slot{weakest->target, count - 1};
}

}  // namespace kiln
