//! The manifest resources of a closed program, as a literal that the overlay's `CompiledResources` reads.
//!
//! For each assembly there is its key, its display name, its neutral culture, where that culture's resources lie, and
//! a count of resources, each a name and contents. Numbers have four bytes; text and contents follow their size.

use crate::Origin;
use crate::emit::Emitter;
use crate::failure::{Result, opens};
use kiln_ir::{Constant, Value};
use kiln_metadata::{ResourceStrings, rows};
use kiln_types::{Assembly, AttributeValue, Method};

/// Those of the program's own assemblies and satellites.
pub(super) fn of_program(out: &mut Emitter) -> Result<Value> {
    let settings = out.importer.settings();
    let libraries = settings.libraries.iter().filter(|&&library| out.importer.origin(library).is_user());
    let literal = literal([&settings.entry].into_iter().chain(libraries).copied())?;
    Ok(out.constant(literal))
}

impl Emitter<'_> {
    /// An assembly of the class library supplies its resources just before it asks for them.
    pub(crate) fn offer_resources(&mut self, callee: Method) -> Result<()> {
        let (caller, corelib) = (self.method.assembly(), self.importer.universe.corelib());
        let may_ask = self.origin == Origin::Framework && caller != corelib && callee.assembly() == corelib;
        let asks = || match callee.owner().name() {
            "Assembly" => callee.name().starts_with("GetManifestResource"),
            owner => owner == "ResourceManager" && callee.is_constructor(),
        };
        if may_ask && !self.importer.is_open() && asks() {
            let arguments = [Constant::string(caller.name()), literal([caller])?].map(|text| self.constant(text));
            self.call_helper("AddResources", &[], &arguments)?;
        }
        Ok(())
    }
}

fn literal(assemblies: impl IntoIterator<Item = Assembly>) -> Result<Constant> {
    let mut table = Table(Vec::new());
    for assembly in assemblies {
        table.add(assembly)?;
    }
    table.0.push(0);
    Ok(Constant::utf16(table.0.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect()))
}

struct Table(Vec<u8>);

impl Table {
    fn add(&mut self, assembly: Assembly) -> Result<()> {
        let (image, (culture, location)) = (assembly.metadata(), neutral_language(assembly)?);
        for text in [&assembly.key(), assembly.display_name(), &culture] {
            self.bytes(text.as_bytes());
        }
        self.number(location);
        self.number(image.row_count(kiln_metadata::Table::ManifestResource));
        for row in image.rows::<rows::ManifestResource>() {
            let (_, resource) = row?;
            let contents = image.resource_data(&resource)?;
            let Some(contents) = contents.filter(|contents| !ResourceStrings::names_other_reader(contents)) else {
                return opens(format!("resources: {}, which is no plain resource of {assembly}", resource.name));
            };
            self.bytes(resource.name.as_bytes());
            self.bytes(contents);
        }
        Ok(())
    }

    fn number(&mut self, number: u32) {
        self.0.extend(number.to_le_bytes());
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u32);
        self.0.extend(bytes);
    }
}

fn neutral_language(assembly: Assembly) -> Result<(String, u32)> {
    let mut attributes = assembly.attributes().into_iter();
    let attribute =
        attributes.find(|found| found.type_name() == ("System.Resources", "NeutralResourcesLanguageAttribute"));
    Ok(match &attribute.map(|attribute| attribute.arguments()).transpose()?.unwrap_or_default().fixed[..] {
        [culture, AttributeValue::Integer(location)] => (crate::overlay::text(culture).into(), *location as u32),
        [culture] => (crate::overlay::text(culture).into(), 0),
        _ => (String::new(), 0),
    })
}
