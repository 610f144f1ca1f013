//! Makes a case smaller for as long as it still differs. The candidates of each step share one build.

use crate::case::{Case, Edit};
use crate::compare::{Bench, Mismatch};
use crate::program::Program;
use anyhow::Result;
use std::collections::HashSet;

const CANDIDATES_PER_BUILD: usize = 60;

/// A program of one case. That case is unchanged if it differs only in the company of the others.
pub fn shrink(bench: &Bench, program: &Program, mismatch: &Mismatch) -> Result<Program> {
    let differing = |mut candidates: Vec<(Edit, Case)>| -> Result<Vec<(Edit, Case)>> {
        while !candidates.is_empty() {
            let batch = program.with_cases(candidates.iter().map(|candidate| candidate.1.clone()).collect());
            let rejected = bench.rejected_cases(&batch)?;
            if rejected.is_empty() {
                let mut cases: Vec<_> = bench.compare(&batch, &[mismatch.mode])?.iter().map(|it| it.case).collect();
                cases.sort_unstable();
                return Ok(cases.into_iter().map(|case| candidates[case].clone()).collect());
            }
            rejected.into_iter().rev().for_each(|case| _ = candidates.remove(case));
        }
        Ok(Vec::new())
    };
    Ok(program.with_cases(vec![smallest(program.cases[mismatch.case].clone(), differing)?]))
}

/// `keep` filters candidates, and leaves them in their order.
fn smallest(mut case: Case, keep: impl Fn(Vec<(Edit, Case)>) -> Result<Vec<(Edit, Case)>>) -> Result<Case> {
    // An edit that lost the difference once would nearly always lose it again.
    let mut failed = HashSet::new();
    loop {
        let (size, mut seen) = (case.text().len(), HashSet::new());
        let untried = case.possible_edits().into_iter().filter(|edit| !failed.contains(edit));
        let mut candidates: Vec<_> = untried.map(|edit| (case.with(edit).text(), edit)).collect();
        candidates.retain(|(text, _)| text.len() < size && seen.insert(text.clone()));
        candidates.sort_by_key(|(text, _)| text.len());
        candidates.truncate(CANDIDATES_PER_BUILD);
        if candidates.is_empty() {
            return Ok(case);
        }
        let harmless = keep(candidates.iter().map(|&(_, edit)| (edit, case.with(edit))).collect())?;
        let edits: Vec<Edit> = harmless.iter().map(|candidate| candidate.0).collect();
        failed.extend(candidates.iter().map(|candidate| candidate.1).filter(|edit| !edits.contains(edit)));

        // Edits that are harmless alone mostly are together, so each candidate now adds one to those before it.
        let Some(mut together) = harmless.first().map(|best| best.1.clone()) else { continue };
        case = together.clone();
        let mut combined = Vec::new();
        for &edit in &edits[1..] {
            if together.with(edit).text().len() < together.text().len() {
                together = together.with(edit);
                combined.push((edit, together.clone()));
            }
        }
        case = keep(combined)?.pop().map_or(case, |best| best.1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_matters_is_left() -> Result<()> {
        let matters = |case: &Case| case.text().contains(" >>> ");
        let cases = Program::generate(0, 60).cases.into_iter().filter(matters);
        let case = cases.max_by_key(|case| case.text().len()).expect("some case has an unsigned shift");
        let small = smallest(case.clone(), |all| Ok(all.into_iter().filter(|it| matters(&it.1)).collect()))?;
        assert!(matters(&small) && 3 * small.text().len() < case.text().len(), "{}", small.text());
        Ok(())
    }
}
