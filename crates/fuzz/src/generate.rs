//! Expands the grammar into a case.
//!
//! Each case has only a few of the features, which then meet far more often than they would among all: Groce and others,
//! "Swarm Testing".

use crate::case::{Case, Node, Part, words};
use crate::grammar::{Alternative, GRAMMAR, HOLE, NUMBERED_NAME, Place, Rule, SHARED_HOLE};
use fastrand::Rng;
use regex::Captures;
use std::collections::HashMap;

const FEATURES_PER_CASE: std::ops::RangeInclusive<usize> = 3..=9;
/// What an alternative's weight is multiplied by, for each time that one of its rules is already being expanded.
const DECAY: f64 = 0.55;
const DEEPEST: usize = 4;
/// The weight of an alternative that a template adds.
const BOUND_WEIGHT: f64 = 5.0;

pub fn case(random: &mut Rng, features: &[&'static str]) -> Case {
    let count = random.usize(FEATURES_PER_CASE);
    let flags = random.choose_multiple(features, count).into_iter().map(|&flag| flag.to_owned()).collect();
    let context = Context { flags, ..Context::default() };
    let mut generator = Generator { random, nodes: 0 };
    let mut root = generator.expand(GRAMMAR.rule("case"), &context);
    generator.define(&mut root, &[Place::Member], &context);
    Case::new(root)
}

struct Generator<'a> {
    random: &'a mut Rng,
    nodes: usize,
}

#[derive(Clone, Default)]
struct Context {
    flags: Vec<String>,
    /// The alternatives that enclosing templates have added, each with its rule.
    bound: Vec<(String, String)>,
    /// The rules that are being expanded.
    open: Vec<&'static str>,
}

impl Generator<'_> {
    fn expand(&mut self, rule: &'static Rule, outer: &Context) -> Node {
        let mut context = outer.clone();
        context.open.push(rule.name);
        self.nodes += 1;
        let id = self.nodes;
        let template = self.choose(rule, &context);
        let template = NUMBERED_NAME.replace_all(&template, format!("${{1}}_{id}"));
        let mut shared = HashMap::new();
        let template = SHARED_HOLE.replace_all(&template, |hole: &Captures| {
            let expand = || self.expand(GRAMMAR.rule(&hole[1]), &context).text();
            shared.entry(hole[1].to_owned()).or_insert_with(expand).clone()
        });

        let (mut parts, mut end) = (Vec::new(), 0);
        for hole in HOLE.captures_iter(&template) {
            let changed = hole.get(2).map(|changes| context.with(changes.as_str()));
            parts.push(Part::Text(template[end..hole.get_match().start()].to_owned()));
            parts.push(Part::Node(self.expand(GRAMMAR.rule(&hole[1]), changed.as_ref().unwrap_or(&context))));
            end = hole.get_match().end();
        }
        parts.push(Part::Text(template[end..].to_owned()));
        let mut node = Node { id, rule, parts };
        if rule.is_function {
            self.define(&mut node, &[Place::Local, Place::After], &context);
        }
        node
    }

    fn choose(&mut self, rule: &Rule, context: &Context) -> String {
        let written = rule.alternatives.iter().map(|it| (context.weight_of(it), it.template.as_str()));
        let choices: Vec<_> = written.chain(context.bound_to(rule.name).map(|text| (BOUND_WEIGHT, text))).collect();
        let mut left = self.random.f64() * choices.iter().map(|choice| choice.0).sum::<f64>();
        let chosen = choices.iter().find(|(weight, _)| {
            left -= weight;
            left < 0.0
        });
        let text = chosen.map(|choice| choice.1).or(rule.simplest);
        text.unwrap_or_else(|| panic!("`{}` has no alternative within {:?}", rule.name, context.open)).to_owned()
    }

    /// Adds what `scope` mentions, and then what that mentions.
    fn define(&mut self, scope: &mut Node, places: &[Place], context: &Context) {
        let mut made: Vec<Option<Node>> = GRAMMAR.definitions.iter().map(|_| None).collect();
        let mut pending = vec![scope.text()];
        while let Some(text) = pending.pop() {
            let mentioned = words(&text);
            for ((place, rule), slot) in GRAMMAR.definitions.iter().zip(&mut made) {
                if slot.is_none() && places.contains(place) && mentioned.contains(rule.name) {
                    pending.push(slot.insert(self.expand(rule, context)).text());
                }
            }
        }
        let made = GRAMMAR.definitions.iter().zip(made).filter_map(|((place, _), node)| Some((*place, node?)));
        let (before, after): (Vec<_>, Vec<_>) = made.partition(|made| made.0 == Place::Local);
        scope.parts.splice(..0, before.into_iter().map(|made| Part::Definition(made.1)));
        scope.parts.extend(after.into_iter().map(|made| Part::Definition(made.1)));
    }
}

impl Context {
    fn with(&self, changes: &str) -> Self {
        let mut changed = self.clone();
        for change in changes.split(", ") {
            match (change.split_at(1), change.split_once('=')) {
                (("+", flag), _) => changed.flags.push(flag.to_owned()),
                (("-", flag), _) => changed.flags.retain(|held| held != flag),
                (_, Some((rule, text))) => changed.bound.push((rule.to_owned(), text.to_owned())),
                _ => panic!("`{change}` is no change"),
            }
        }
        changed
    }

    fn bound_to(&self, rule: &str) -> impl Iterator<Item = &str> {
        self.bound.iter().filter(move |bound| bound.0 == rule).map(|bound| bound.1.as_str())
    }

    fn weight_of(&self, alternative: &Alternative) -> f64 {
        let has = |flag: &str| self.flags.iter().any(|held| held == flag);
        let holds = |condition: &&str| condition.strip_prefix('-').map_or_else(|| has(condition), |flag| !has(flag));
        if !alternative.conditions.iter().all(holds) {
            return 0.0;
        }
        let factor = |&name: &&str| {
            let depth = self.open.iter().filter(|&&open| open == name).count();
            let is_empty = GRAMMAR.rule(name).alternatives.is_empty() && self.bound_to(name).next().is_none();
            if is_empty || depth >= DEEPEST { 0.0 } else { DECAY.powi(depth as i32) }
        };
        alternative.weight * alternative.holes.iter().map(factor).product::<f64>()
    }
}
