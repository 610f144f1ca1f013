//! Seeded random object graphs.

use super::*;

/// A count, then word indexes.
static WIDE_MAP: [u32; 4] = [3, 1, 70, 99];

/// Mutates a random graph in the heap and in a model, and compares the two.
struct Mutator {
    thread: Thread,
    random: u64,
    roots: Vec<Root>,
    /// For each object's name, the name in each of its slots that is not null, by word index.
    edges: Vec<HashMap<usize, usize>>,
    hashes: HashMap<usize, u32>,
    wide: &'static Descriptor,
}

impl Mutator {
    fn run(thread: Thread, seed: u64, steps: usize) {
        let wide = Box::leak(Box::new(descriptor(800, 0, WIDE_MAP.as_ptr() as u64, type_flags::WIDE_REFERENCES)));
        let (roots, edges, hashes) = Default::default();
        let mut mutator = Self { thread, random: seed, roots, edges, hashes, wide };
        mutator.roots = (0..200).map(|_| Root::strong(mutator.allocate())).collect();
        for step in 1..=steps {
            mutator.step();
            world::poll(thread);
            if step % (steps / 4) == 0 {
                mutator.compare();
            }
        }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.random >> 33) as usize % limit
    }

    fn allocate(&mut self) -> Object {
        let object = match self.below(1000) {
            0..2 => array(self.thread, ENTRIES, 1400 + self.below(3000)),
            2..10 => array(self.thread, ENTRIES, 300 + self.below(1000)),
            10..200 => array(self.thread, ENTRIES, 1 + self.below(20)),
            200..250 => kiln_allocate(self.thread, self.wide),
            _ => kiln_allocate(self.thread, NODE),
        };
        self.edges.push(HashMap::new());
        named(object, self.edges.len() - 1)
    }

    fn slots(object: Object) -> Vec<usize> {
        match object.descriptor().base_size {
            16 => (0..object.length()).flat_map(|index| [3 + 3 * index, 4 + 3 * index]).collect(),
            40 => vec![1, 3, 4],
            _ => WIDE_MAP[1..].iter().map(|&index| index as usize).collect(),
        }
    }

    /// Some object a short walk from a root.
    fn pick(&mut self) -> Object {
        let root = self.below(self.roots.len());
        let mut object = self.roots[root].get();
        for _ in 0..self.below(6) {
            let slots = Self::slots(object);
            object = load(object, slots[self.below(slots.len())]).unwrap_or(object);
        }
        object
    }

    fn link(&mut self, value: Option<Object>) {
        let holder = self.pick();
        let slots = Self::slots(holder);
        let slot = slots[self.below(slots.len())];
        store(holder, slot, value);
        match value {
            Some(value) => self.edges[name(holder)].insert(slot, name(value)),
            None => self.edges[name(holder)].remove(&slot),
        };
    }

    fn step(&mut self) {
        match self.below(2000) {
            0 => collect(self.thread, FULL),
            1..7 => collect(self.thread, YOUNG),
            7 => collect(self.thread, Request::Background),
            8..30 => {
                let (root, object) = (self.below(self.roots.len()), self.allocate());
                kiln_handle_set(self.roots[root].0, Some(object));
            }
            30..80 => {
                let object = self.pick();
                self.hashes.entry(name(object)).or_insert_with(|| kiln_gc_hash_code(object));
            }
            80..160 => self.link(None),
            160..500 => {
                let value = self.pick();
                self.link(Some(value));
            }
            500..1500 => {
                let value = self.allocate();
                self.link(Some(value));
            }
            _ => _ = array(self.thread, BYTES, self.below(600)),
        }
    }

    fn compare(&self) {
        let mut seen = HashMap::new();
        let mut pending: Vec<_> = self.roots.iter().map(Root::get).collect();
        while let Some(object) = pending.pop() {
            if let Some(earlier) = seen.insert(name(object), object) {
                assert_eq!(earlier, object, "an object was copied twice");
                continue;
            }
            let targets = Self::slots(object).into_iter().filter_map(|slot| Some((slot, load(object, slot)?)));
            let edges: HashMap<_, _> =
                targets.inspect(|edge| pending.push(edge.1)).map(|(slot, target)| (slot, name(target))).collect();
            assert_eq!(edges, self.edges[name(object)]);
            if let Some(&hash) = self.hashes.get(&name(object)) {
                assert_eq!(kiln_gc_hash_code(object), hash);
            }
        }
        assert!(seen.len() > self.roots.len());
    }
}

#[test]
fn random_graphs_match_their_model() {
    run(|thread| (1..=3).for_each(|seed| Mutator::run(thread, seed, 40_000)));
}

#[test]
fn random_graphs_match_their_model_under_stress() {
    run(|thread| under_stress(20, || Mutator::run(thread, 4, 8_000)));
}

#[test]
fn several_threads_mutate_and_collect_at_once() {
    let race = |thread: Thread, steps| {
        thread.blocking(|| {
            std::thread::scope(|scope| {
                for seed in 10..14 {
                    scope.spawn(move || attached(|thread| Mutator::run(thread, seed, steps)));
                }
            });
        });
    };
    run(|thread| {
        race(thread, 20_000);
        under_stress(100, || race(thread, 2_000));
    });
}

fn under_stress(period: usize, work: impl FnOnce()) {
    stress::set_period(period);
    work();
    stress::set_period(0);
}
