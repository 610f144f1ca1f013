//! The file formats.

use kiln_metadata::rows::{self, ManifestResource};
use kiln_metadata::{Error, Image, Pdb, ResourceStrings, Table, Token, il, publicize, signature, translate_signature};

/// The seeds have fewer methods.
const METHODS_IN_PDB: u32 = 256;

pub fn read_assembly(bytes: &[u8]) {
    let Ok(image) = Image::parse(bytes) else { return };
    _ = (image.assembly(), image.entry_point(), image.pdb_reference(), image.managed_parts(), publicize(bytes));
    if let Ok(Some(pdb)) = image.embedded_pdb() {
        read_pdb(&pdb);
    }
    for (_, resource) in image.rows::<ManifestResource>().flatten() {
        if let Ok(Some(data)) = image.resource_data(&resource) {
            _ = ResourceStrings::parse(data).and_then(|strings| strings.get("NoElements"));
        }
    }
    for token in Table::ALL.iter().flat_map(|&table| image.tokens(table)) {
        _ = image.parent(token);
    }
    for ty in image.tokens(Table::TypeDef) {
        Table::ALL.iter().for_each(|&table| _ = image.children(table, ty));
    }
    for field in image.tokens(Table::Field) {
        _ = (image.field_data(field, 8), image.constant(field), image.field_marshal(field));
    }
    for body in image.tokens(Table::MethodDef).filter_map(|method| image.body(method).ok()?) {
        _ = il::decode(body.code);
    }
    let references = image.rows::<rows::MemberRef>().flatten().map(|(_, row)| row.signature);
    let properties = image.rows::<rows::Property>().flatten().map(|(_, row)| row.signature);
    let standing_alone = image.rows::<rows::StandAloneSig>().flatten().map(|(_, row)| row.signature);
    for blob in references.chain(properties).chain(standing_alone) {
        _ = (signature::parts(blob), signature::property(blob), translate_signature::<Error>(blob, |error| error, Ok));
    }
}

pub fn read_pdb(bytes: &[u8]) {
    let Ok(pdb) = Pdb::parse(bytes) else { return };
    pdb.documents().for_each(|document| _ = pdb.document_path(document));
    for method in (1..=METHODS_IN_PDB).map(|row| Token::new(Table::MethodDef, row)) {
        _ = pdb.local_names(method);
        if let Some(point) = pdb.sequence_points(method).unwrap_or_default().last() {
            _ = pdb.document_path(point.document);
        }
    }
}
