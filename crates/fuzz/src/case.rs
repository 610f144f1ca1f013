//! One generated test method with its helpers and types, as a tree of text whose parts can be left out.

use crate::grammar::Rule;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

#[derive(Clone)]
pub struct Case {
    root: Rc<Node>,
    edits: Edits,
}

/// By the id of a node, what stands in its place.
type Edits = HashMap<usize, Replacement>;

pub(crate) type Edit = (usize, Replacement);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Replacement {
    Simplest,
    Descendant(usize),
}

pub(crate) struct Node {
    pub id: usize,
    pub rule: &'static Rule,
    pub parts: Vec<Part>,
}

pub(crate) enum Part {
    Text(String),
    Node(Node),
    /// Printed only while the other parts mention its rule's name.
    Definition(Node),
}

impl Case {
    pub(crate) fn new(root: Node) -> Self {
        Self { root: Rc::new(root), edits: Edits::new() }
    }

    /// The members of its class, not yet indented.
    pub fn text(&self) -> String {
        self.root.edited_text(&self.edits)
    }

    pub(crate) fn with(&self, edit: Edit) -> Self {
        let mut edited = self.clone();
        edited.edits.insert(edit.0, edit.1);
        edited
    }

    /// Some of them change nothing, or give a case that does not compile.
    pub(crate) fn possible_edits(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for node in self.root.subtree().into_iter().filter(|node| node.rule.simplest.is_some()) {
            edits.push((node.id, Replacement::Simplest));
            let alike = node.subtree().into_iter().skip(1).filter(|inner| inner.rule.simplest == node.rule.simplest);
            edits.extend(alike.map(|inner| (node.id, Replacement::Descendant(inner.id))));
        }
        edits
    }
}

impl Node {
    pub fn text(&self) -> String {
        self.edited_text(&Edits::new())
    }

    fn edited_text(&self, edits: &Edits) -> String {
        match edits.get(&self.id) {
            Some(Replacement::Simplest) => return self.rule.simplest.unwrap_or_default().to_owned(),
            Some(&Replacement::Descendant(id)) => {
                let descendant = self.subtree().into_iter().find(|node| node.id == id);
                return descendant.expect("an edit names a descendant").edited_text(edits);
            }
            None => {}
        }
        let print = |part: &Part| match part {
            Part::Text(text) => Some(text.clone()),
            Part::Node(node) => Some(node.edited_text(edits)),
            Part::Definition(_) => None,
        };
        let mut texts: Vec<Option<String>> = self.parts.iter().map(print).collect();
        loop {
            let whole: String = texts.iter().flatten().map(String::as_str).collect();
            let mentioned = if texts.contains(&None) { words(&whole) } else { HashSet::new() };
            let mut is_complete = true;
            for (part, text) in self.parts.iter().zip(&mut texts) {
                if let (Part::Definition(node), None) = (part, &text)
                    && mentioned.contains(node.rule.name)
                {
                    (*text, is_complete) = (Some(format!("\n{}\n", node.edited_text(edits))), false);
                }
            }
            if is_complete {
                return whole;
            }
        }
    }

    /// Itself first.
    fn subtree(&self) -> Vec<&Node> {
        let children = self.parts.iter().filter_map(|part| match part {
            Part::Node(node) | Part::Definition(node) => Some(node),
            Part::Text(_) => None,
        });
        [self].into_iter().chain(children.flat_map(Node::subtree)).collect()
    }
}

pub(crate) fn words(text: &str) -> HashSet<&str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').collect()
}
