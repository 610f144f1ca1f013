//! When to collect, and how much.

const SMALLEST_NURSERY: usize = 4 << 20;
/// The nursery may grow to a quarter of the old objects, within these bounds.
const NURSERY_CEILING: (usize, usize) = (16 << 20, 64 << 20);
/// Each thread holds up to two blocks, however little it allocates.
const NURSERY_PER_THREAD: usize = 256 << 10;
const SMALLEST_HEADROOM: usize = 16 << 20;

pub struct Policy {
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
    /// The largest size of the heap, fading a little with each collection.
    recent_peak: usize,
}

impl Policy {
    pub const fn new() -> Self {
        Self {
            nursery: SMALLEST_NURSERY,
            budget: SMALLEST_NURSERY,
            phase: 0,
            spent: 0,
            pressure: 0,
            full_threshold: SMALLEST_HEADROOM,
            recent_peak: 0,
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

    pub fn wants_full_collection(&self, occupied: usize) -> bool {
        occupied + self.pressure >= self.full_threshold
    }

    /// A small nursery stays in the cache; a large one gives objects time to die.
    pub fn after_young_collection(&mut self, promoted: usize, occupied: usize) {
        if !self.wants_collection() {
            return;
        }
        if promoted > self.spent / 16 {
            self.nursery = (self.nursery * 2).min((occupied / 4).clamp(NURSERY_CEILING.0, NURSERY_CEILING.1));
        } else if promoted < self.spent / 256 {
            self.nursery = (self.nursery - self.nursery / 16).max(SMALLEST_NURSERY);
        }
    }

    /// Letting the heap grow in proportion to what lives keeps the cost of marking constant for each promoted byte.
    pub fn after_full_collection(&mut self, occupied: usize) {
        let live = occupied + self.pressure;
        self.full_threshold = live + (live / 4 * 3).max(SMALLEST_HEADROOM);
    }

    pub fn start_cycle(&mut self, threads: usize) {
        self.spent = 0;
        // A fixed budget can fall into step with the program's own cycle, and always end when the most is alive.
        self.phase = (self.phase + 5) % 13;
        self.budget = (self.nursery - self.nursery / 64 * self.phase).max(threads * NURSERY_PER_THREAD);
    }

    /// What the heap is likely to grow by before the next full collection.
    pub fn room_to_grow(&self, occupied: usize) -> usize {
        self.nursery + self.full_threshold.saturating_sub(occupied + self.pressure)
    }

    /// Takes the size of the heap just before a sweep.
    pub fn note_use(&mut self, in_use: usize) {
        self.recent_peak = in_use.max(self.recent_peak - self.recent_peak / 128);
    }

    /// A heap that swings between two sizes should keep its pages, or it would fault them in again and again.
    pub fn recent_peak(&self) -> usize {
        self.recent_peak
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn native_memory_brings_collections_forward() {
        let mut policy = Policy::new();
        policy.change_pressure(100 << 20);
        assert!(policy.wants_collection() && policy.wants_full_collection(0));
        policy.after_full_collection(0);
        policy.start_cycle(1);
        assert!(!policy.wants_collection() && !policy.wants_full_collection(0));
    }

    #[test]
    fn the_nursery_follows_the_survival_rate() {
        let mut policy = Policy::new();
        let mut settle = |survival_percent: usize, occupied| {
            for _ in 0..100 {
                policy.charge(policy.budget);
                policy.after_young_collection(policy.budget * survival_percent / 100, occupied);
                policy.start_cycle(1);
            }
            policy.nursery >> 20
        };
        assert_eq!([settle(50, 0), settle(50, 100 << 20), settle(50, 1 << 30), settle(0, 1 << 30)], [16, 25, 64, 4]);
    }
}
