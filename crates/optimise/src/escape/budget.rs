//! Limits how much code an attempt writes, and finds the allocation to blame when that is too much.

use super::state::State;
use super::verdicts::Site;
use kiln_import::Effort;
use kiln_ir::Position;
use rustc_hash::FxHashMap;

/// How many instructions and blocks may be written for the sake of one object and those that it refers to. The class
/// library's own code is seldom where time goes, and every program has much of it.
const GROWTH_FOR_USER: usize = 2500;
const GROWTH_WHEN_RESTRAINED: usize = 600;
const GROWTH_WHEN_SPARING: usize = 200;
const GROWTH_FOR_LIBRARY: usize = 60;
/// How many times that a function may grow in all.
const CHAINS_PER_FUNCTION: usize = 4;

/// Why an attempt is given up.
#[derive(Clone, Copy)]
pub enum Excess {
    Site(Site, Option<Position>),
    Specialisation,
}

pub struct Budget {
    left: usize,
    per_chain: usize,
    positions: FxHashMap<Site, Option<Position>>,
    /// By the site that the outermost inlined call is for.
    chains: FxHashMap<Site, Chain>,
}

#[derive(Default)]
struct Chain {
    cost: usize,
    /// By the site that the innermost inlined call is for.
    shares: FxHashMap<Site, usize>,
}

impl Budget {
    pub fn new(original_size: usize, effort: Effort) -> Self {
        let per_chain = match effort {
            Effort::Full => GROWTH_FOR_USER,
            Effort::Restrained => GROWTH_WHEN_RESTRAINED,
            Effort::Sparing => GROWTH_WHEN_SPARING,
            Effort::Core | Effort::Library => GROWTH_FOR_LIBRARY,
        };
        Self {
            left: original_size + CHAINS_PER_FUNCTION * per_chain,
            per_chain,
            positions: FxHashMap::default(),
            chains: FxHashMap::default(),
        }
    }

    pub fn register(&mut self, site: Site, position: Option<Position>) {
        self.positions.insert(site, position);
    }

    pub fn spend(&mut self, state: &State, amount: usize) -> Result<(), Excess> {
        let mut sponsors = state.frames.iter().filter_map(|frame| frame.sponsor);
        if let Some(outermost) = sponsors.next() {
            let chain = self.chains.entry(outermost).or_default();
            chain.cost += amount;
            *chain.shares.entry(sponsors.next_back().unwrap_or(outermost)).or_default() += amount;
            if chain.cost > self.per_chain {
                return Err(self.blame_chain(outermost));
            }
        }
        self.left = self.left.checked_sub(amount).ok_or_else(|| {
            let costliest = self.chains.iter().max_by_key(|(site, chain)| (chain.cost, **site)).map(|(&site, _)| site);
            costliest
                .or(state.virtual_objects().last().map(|object| object.site))
                .map_or(Excess::Specialisation, |site| self.blame_chain(site))
        })?;
        Ok(())
    }

    /// For a block that has too many copies, in a state with an object from `site`.
    pub fn blame_copies(&self, state: &State, site: Site) -> Excess {
        self.blame_chain(state.frames.iter().find_map(|frame| frame.sponsor).unwrap_or(site))
    }

    /// An inner object can be real while those around it stay virtual, but not the other way round.
    fn blame_chain(&self, outermost: Site) -> Excess {
        let shares = self.chains.get(&outermost).into_iter().flat_map(|chain| &chain.shares);
        self.blame(shares.max_by_key(|(site, share)| (**share, **site)).map_or(outermost, |(&site, _)| site))
    }

    pub fn blame(&self, site: Site) -> Excess {
        Excess::Site(site, self.positions.get(&site).copied().flatten())
    }
}
