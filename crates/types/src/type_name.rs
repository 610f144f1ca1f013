//! Reflection's names of types, as attributes store them: ``Ns.Outer`1+Inner[[Argument, Assembly]][], Assembly``.

use crate::{Assembly, MAXIMUM_DEPTH, Method, Result, Ty, TyKind, TypeError, Universe};

impl Assembly {
    /// The type that reflection calls `text`. A name without an assembly is looked for here, then in the core library.
    pub fn resolve_type_name(self, text: &str) -> Result<Ty> {
        let mut parser = Parser { rest: text };
        let name = parser.qualified_name(0).filter(|_| parser.rest.is_empty());
        name.ok_or_else(|| TypeError::invalid(text, "it is not the name of a type"))?.resolve(self)
    }
}

impl Method {
    /// Names by which [`Universe::method_for`] finds the method in another build: its owner, its definition and its
    /// type arguments. `None` if one of the types has no such name.
    pub fn lasting_reference(self) -> Option<Vec<String>> {
        let arguments = self.arguments().iter().map(|&argument| qualified_name(argument));
        [qualified_name(self.owner()), Some(self.definition().to_string())].into_iter().chain(arguments).collect()
    }
}

impl Universe {
    pub fn method_for(&self, reference: &[String]) -> Option<Method> {
        let [owner, definition, arguments @ ..] = reference else { return None };
        let resolve = |name: &String| self.corelib().resolve_type_name(name).ok();
        let method = *resolve(owner)?.methods().iter().find(|method| method.definition().to_string() == *definition)?;
        let arguments: Vec<Ty> = arguments.iter().map(resolve).collect::<Option<_>>()?;
        if arguments.is_empty() { Some(method) } else { method.instantiate(&arguments).ok() }
    }
}

fn qualified_name(ty: Ty) -> Option<String> {
    /// Instantiations share their parts, so a name can be exponentially long.
    const DEEPEST: u32 = 10;
    let innermost = std::iter::successors(Some(ty), |ty| ty.element()).last()?;
    (ty.depth() <= DEEPEST).then(|| Some(format!("{}, {}", full_name(ty)?, escaped(innermost.assembly().name()))))?
}

fn full_name(ty: Ty) -> Option<String> {
    Some(match ty.kind() {
        TyKind::Array(element) => full_name(element)? + "[]",
        TyKind::MultiArray(element, rank @ 2..) => {
            format!("{}[{}]", full_name(element)?, ",".repeat(usize::from(rank) - 1))
        }
        TyKind::Named if ty.is_definition() => match ty.declaring_type() {
            Some(outer) => format!("{}+{}", full_name(outer)?, escaped(ty.name())),
            None if ty.namespace().is_empty() => escaped(ty.name()),
            None => format!("{}.{}", escaped(ty.namespace()), escaped(ty.name())),
        },
        TyKind::Named => {
            let arguments: Vec<_> = ty.arguments().iter().map(|&ty| qualified_name(ty)).collect::<Option<_>>()?;
            format!("{}[[{}]]", full_name(ty.definition())?, arguments.join("],["))
        }
        _ => return None,
    })
}

fn escaped(name: &str) -> String {
    name.chars().flat_map(|letter| "+,[]*&\\".contains(letter).then_some('\\').into_iter().chain([letter])).collect()
}

struct Name {
    /// The outermost type, with its namespace, then the nested ones.
    path: Vec<String>,
    arguments: Vec<Name>,
    suffixes: Vec<Suffix>,
    assembly: Option<String>,
}

enum Suffix {
    Array,
    MultiArray(u8),
    Pointer,
    ByRef,
}

impl Name {
    /// `[UnsafeAccessorType]` writes generic parameters as IL does.
    fn parameter(&self, home: Assembly) -> Option<Ty> {
        let rest = self.path[0].strip_prefix('!')?;
        let position = rest.strip_prefix('!').unwrap_or(rest).parse().ok()?;
        Some(home.universe().placeholder(position, rest.starts_with('!')))
    }

    fn resolve(&self, home: Assembly) -> Result<Ty> {
        let find = |assembly: Assembly| assembly.find_nested(self.path.iter().map(String::as_str));
        let mut ty = match (self.parameter(home), &self.assembly) {
            (Some(parameter), _) => parameter,
            (_, Some(name)) => find(home.universe().assembly(name)?)?,
            _ => find(home).or_else(|error| find(home.universe().corelib()).or(Err(error)))?,
        };
        if !self.arguments.is_empty() {
            let arguments: Result<Vec<_>> = self.arguments.iter().map(|argument| argument.resolve(home)).collect();
            ty = ty.instantiate(&arguments?)?;
        }
        Ok(self.suffixes.iter().fold(ty, |ty, suffix| match *suffix {
            Suffix::Array => ty.array(),
            Suffix::MultiArray(rank) => ty.multi_array(rank),
            Suffix::Pointer => ty.pointer(),
            Suffix::ByRef => ty.by_ref(),
        }))
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.trim_start().strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, prefix: &str) -> Option<()> {
        self.eat(prefix).then_some(())
    }

    /// Up to the first of `ends` that no backslash escapes.
    fn identifier(&mut self, ends: &str) -> Option<String> {
        let mut characters = self.rest.trim_start().chars();
        let mut identifier = String::new();
        loop {
            self.rest = characters.as_str();
            match characters.next() {
                Some('\\') => identifier.push(characters.next()?),
                Some(character) if !ends.contains(character) => identifier.push(character),
                _ => return Some(identifier).filter(|identifier| !identifier.is_empty()),
            }
        }
    }

    fn qualified_name(&mut self, depth: u32) -> Option<Name> {
        let mut name = self.name(depth)?;
        if self.eat(",") {
            name.assembly = Some(self.identifier(",]")?.trim().trim_matches('"').to_owned());
            // An assembly is known by its simple name alone.
            if self.eat(",") {
                self.identifier("]")?;
            }
        }
        Some(name)
    }

    fn name(&mut self, depth: u32) -> Option<Name> {
        const ENDS: &str = "+,[]*&";
        let mut name = Name { path: vec![self.identifier(ENDS)?], arguments: vec![], suffixes: vec![], assembly: None };
        while self.eat("+") {
            name.path.push(self.identifier(ENDS)?);
        }
        let has_arguments = self.rest.strip_prefix('[').is_some_and(|rest| !rest.starts_with([']', ',', '*']));
        if has_arguments && depth < MAXIMUM_DEPTH {
            self.expect("[")?;
            while name.arguments.is_empty() || self.eat(",") {
                name.arguments.push(self.argument(depth + 1)?);
            }
            self.expect("]")?;
        }
        while name.suffixes.len() < MAXIMUM_DEPTH as usize
            && let Some(suffix) = self.suffix()
        {
            name.suffixes.push(suffix);
        }
        Some(name)
    }

    fn argument(&mut self, depth: u32) -> Option<Name> {
        if !self.eat("[") {
            return self.name(depth);
        }
        self.qualified_name(depth).filter(|_| self.eat("]"))
    }

    fn suffix(&mut self) -> Option<Suffix> {
        let simple =
            [("*", Suffix::Pointer), ("&", Suffix::ByRef), ("[]", Suffix::Array), ("[*]", Suffix::MultiArray(1))];
        if let Some((_, suffix)) = simple.into_iter().find(|(text, _)| self.eat(text)) {
            return Some(suffix);
        }
        let (commas, rest) = self.rest.strip_prefix('[')?.split_once(']')?;
        let rank = u8::try_from(commas.len() + 1).ok().filter(|_| commas.bytes().all(|byte| byte == b','))?;
        self.rest = rest;
        Some(Suffix::MultiArray(rank))
    }
}
