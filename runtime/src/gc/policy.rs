//! When to collect, and how much.

use crate::process::kiln_processor_count;

const SMALLEST_NURSERY: usize = 4 << 20;
/// The nursery may grow to a quarter of the old objects, within these bounds.
const NURSERY_CEILING: (usize, usize) = (16 << 20, 64 << 20);
/// Each thread holds up to two blocks, however little it allocates.
const NURSERY_PER_THREAD: usize = 256 << 10;
const SMALLEST_HEADROOM: usize = 16 << 20;
/// Fewer live bytes are marked in a pause as short as a young collection's.
const SMALLEST_FOR_BACKGROUND: usize = 4 << 20;
/// Less work would be done before a helper has woken.
const WORK_PER_TRACER: usize = 512 << 10;
/// More would only wait for memory.
const MOST_TRACERS: usize = 8;
/// A logged line costs as much as so many bytes of survivors.
const WORK_PER_LINE: usize = 128;
/// What a young collection aims at when pauses come first.
const LOW_LATENCY_WORK: usize = 512 << 10;
/// A program that runs or sleeps this many times as long as it pauses gains more from short pauses than from few.
const LEISURELY: u64 = 12;

/// What a pause must collect.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Need {
    Young,
    /// The young objects, and then the old ones while the program runs.
    Background,
    Full,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Latency {
    /// Every collection is one pause.
    Batch,
    Interactive,
    /// Short pauses come before throughput and memory.
    Low,
}

pub struct Policy {
    pub latency: Latency,
    /// Zero until it is needed, since finding it takes time.
    cores: usize,
    promoted: usize,
    nursery: usize,
    /// What may be allocated between two collections.
    budget: usize,
    phase: usize,
    /// What has been charged to the budget since the last collection.
    spent: usize,
    /// Native memory that the program says its objects hold.
    pressure: usize,
    /// The size of the old objects, with `pressure`, at which the next collection is a full one.
    full_threshold: usize,
    /// That size after the last full collection.
    live: usize,
    /// Most blocks were left nearly empty, which only a full collection in a pause can mend.
    is_sparse: bool,
    /// That size at the start of a background marking, and how much it grew during the last one.
    marking_start: usize,
    marking_growth: usize,
}

impl Policy {
    pub const fn new() -> Self {
        Self {
            latency: Latency::Interactive,
            cores: 0,
            promoted: 0,
            nursery: SMALLEST_NURSERY,
            budget: SMALLEST_NURSERY,
            phase: 0,
            spent: 0,
            pressure: 0,
            full_threshold: SMALLEST_HEADROOM,
            live: 0,
            is_sparse: false,
            marking_start: 0,
            marking_growth: 0,
        }
    }

    pub fn charge(&mut self, bytes: usize) {
        self.spent = self.spent.saturating_add(bytes);
    }

    /// Lets objects of this total size be allocated with no collection, even if each fills only half of its block.
    pub fn extend_budget(&mut self, bytes: usize) {
        self.budget += 2 * bytes;
    }

    pub fn change_pressure(&mut self, bytes: isize) {
        self.pressure = self.pressure.saturating_add_signed(bytes).min(isize::MAX as usize / 2);
        self.charge(bytes.max(0) as usize);
    }

    pub fn wants_collection(&self) -> bool {
        self.spent >= self.budget
    }

    pub fn need(&self, occupied: usize) -> Need {
        let is_in_background = match self.latency {
            Latency::Batch => false,
            Latency::Interactive => self.live >= SMALLEST_FOR_BACKGROUND && !self.is_sparse,
            Latency::Low => true,
        };
        // A marking starts early enough to end at the threshold.
        let lead = if is_in_background { self.marking_growth.min(self.marking_room()) } else { 0 };
        match occupied + self.pressure + lead >= self.full_threshold {
            true if is_in_background => Need::Background,
            true => Need::Full,
            false => Need::Young,
        }
    }

    pub fn cores(&mut self) -> usize {
        if self.cores == 0 {
            self.cores = kiln_processor_count() as usize;
        }
        self.cores
    }

    /// In bytes of survivors, for a young collection.
    pub fn expected_work(&self, logged_lines: usize) -> usize {
        self.promoted + logged_lines * WORK_PER_LINE
    }

    pub fn tracers(&mut self, work: usize) -> usize {
        (work / WORK_PER_TRACER).min(self.cores()).min(MOST_TRACERS)
    }

    /// A small nursery stays in the cache; a large one gives objects time to die.
    pub fn after_young_collection(
        &mut self,
        promoted: usize,
        logged_lines: usize,
        occupied: usize,
        running_per_pause: u64,
    ) {
        self.promoted = promoted;
        if !self.wants_collection() {
            return;
        }
        if self.latency == Latency::Low {
            let fitting = self.spent / (self.expected_work(logged_lines) + 1).div_ceil(LOW_LATENCY_WORK / 16) * 16;
            self.nursery = fitting.clamp(SMALLEST_NURSERY / 8, SMALLEST_NURSERY);
        } else if promoted > self.spent / 16 && running_per_pause >= LEISURELY {
            self.nursery = (self.nursery / 4).max(SMALLEST_NURSERY);
        } else if promoted > self.spent / 16 {
            self.nursery = (self.nursery * 2).min((occupied / 4).clamp(NURSERY_CEILING.0, NURSERY_CEILING.1));
        } else if promoted < self.spent / 256 {
            self.nursery = (self.nursery - self.nursery / 16).max(SMALLEST_NURSERY);
        }
    }

    /// How much the old objects may grow during a background marking.
    fn marking_room(&self) -> usize {
        (self.full_threshold - self.live) / 2
    }

    pub fn start_marking(&mut self, occupied: usize) {
        self.marking_start = occupied + self.pressure;
    }

    /// How many bytes must have been marked by now, so that the marking ends within its room.
    pub fn marking_due(&self, occupied: usize, old_size: usize) -> usize {
        let (grown, room) = ((occupied + self.pressure).saturating_sub(self.marking_start), self.marking_room());
        if grown < room { (old_size as f64 * grown as f64 / room as f64) as usize } else { usize::MAX }
    }

    pub fn end_marking(&mut self, occupied: usize) {
        self.marking_growth = (occupied + self.pressure).saturating_sub(self.marking_start);
    }

    /// Letting the heap grow in proportion to what lives keeps the cost of marking constant for each promoted byte.
    pub fn after_full_collection(&mut self, occupied: usize, in_use: usize) {
        self.live = occupied + self.pressure;
        self.full_threshold = self.live + (self.live / 4 * 3).max(SMALLEST_HEADROOM);
        self.is_sparse = in_use > 4 * occupied + SMALLEST_HEADROOM;
    }

    /// Takes how many threads allocated in the last cycle. Each core that they use has a cache to fill.
    pub fn start_cycle(&mut self, threads: usize, is_marking: bool) {
        self.spent = 0;
        // A fixed budget can fall into step with the program's own cycle, and always end when the most is alive.
        self.phase = (self.phase + 5) % 13;
        let nursery = self.nursery.max(threads.min(self.cores()).saturating_sub(1) * 2 * SMALLEST_NURSERY);
        // The pauses of a background marking have more to do, above all its last, so they get fewer survivors.
        let nursery = if is_marking { SMALLEST_NURSERY } else { nursery };
        self.budget = (nursery - nursery / 64 * self.phase).max(threads * NURSERY_PER_THREAD);
    }

    /// What the heap is likely to grow by before the next full collection.
    pub fn room_to_grow(&self, occupied: usize) -> usize {
        self.nursery + self.full_threshold.saturating_sub(occupied + self.pressure)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn native_memory_brings_collections_forward() {
        let mut policy = Policy::new();
        policy.change_pressure(100 << 20);
        assert!(policy.wants_collection() && policy.need(0) == Need::Full);
        policy.after_full_collection(0, 0);
        policy.start_cycle(1, false);
        assert!(!policy.wants_collection() && policy.need(0) == Need::Young);
    }

    #[test]
    fn a_large_heap_is_marked_in_the_background_at_a_pace_that_ends_in_time() {
        const MB: usize = 1 << 20;
        let mut policy = Policy::new();
        policy.after_full_collection(80 * MB, 80 * MB);
        assert_eq!([policy.need(139 * MB), policy.need(140 * MB)], [Need::Young, Need::Background]);
        policy.start_marking(140 * MB);
        let due = [140, 155, 170].map(|occupied| policy.marking_due(occupied * MB, 100 * MB));
        assert_eq!(due, [0, 50 * MB, usize::MAX]);
        policy.end_marking(150 * MB);
        policy.after_full_collection(80 * MB, 80 * MB);
        assert_eq!(policy.need(130 * MB), Need::Background);
        policy.latency = Latency::Batch;
        assert_eq!([policy.need(130 * MB), policy.need(140 * MB)], [Need::Young, Need::Full]);
    }

    #[test]
    fn low_latency_shrinks_a_nursery_of_which_much_survives() {
        let mut policy = Policy { latency: Latency::Low, ..Policy::new() };
        policy.charge(4 << 20);
        policy.after_young_collection((2 << 20) - 1, 0, 0, 1);
        assert_eq!(policy.nursery, 1 << 20);
    }

    #[test]
    fn a_program_that_seldom_pauses_gets_a_small_nursery_however_much_survives() {
        let mut policy = Policy { nursery: 16 << 20, ..Policy::new() };
        policy.charge(16 << 20);
        policy.after_young_collection(8 << 20, 0, 100 << 20, 30);
        assert_eq!(policy.nursery, 4 << 20);
    }

    #[test]
    fn the_nursery_follows_the_survival_rate() {
        let mut policy = Policy::new();
        let mut settle = |survival_percent: usize, occupied| {
            for _ in 0..100 {
                policy.charge(policy.budget);
                policy.after_young_collection(policy.budget * survival_percent / 100, 0, occupied, 1);
                policy.start_cycle(1, false);
            }
            policy.nursery >> 20
        };
        assert_eq!([settle(50, 0), settle(50, 100 << 20), settle(50, 1 << 30), settle(0, 1 << 30)], [16, 25, 64, 4]);
    }
}
