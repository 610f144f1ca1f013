//! The `#-` layout, which some weavers and obfuscators write: members go through pointer tables, and nothing is sorted.

use kiln_metadata::rows::Field;
use kiln_metadata::{Cause, Metadata, Result, Table, Token};

/// Each table is its rows, and each row its two-byte words.
fn metadata_root(strings: &[u8], tables: &[(Table, &[&[u16]])]) -> Vec<u8> {
    let present: u64 = tables.iter().map(|&(table, _)| 1 << table as u8).sum();
    let (has_extra_data, sorted) = (0x40, 0_u64);
    let mut stream = [[0, 0, 0, 0, 2, 0, has_extra_data, 1], present.to_le_bytes(), sorted.to_le_bytes()].concat();
    stream.extend(tables.iter().flat_map(|(_, rows)| (rows.len() as u32).to_le_bytes()));
    stream.extend([0xEE; 4]);
    stream.extend(tables.iter().flat_map(|(_, rows)| rows.concat()).flat_map(u16::to_le_bytes));

    let mut root = b"BSJB\x01\0\x01\0\0\0\0\0\0\0\0\0\0\0\x02\0".to_vec();
    let mut offset = root.len() + 12 + 20;
    for (name, size) in [(&b"#-\0\0"[..], stream.len()), (b"#Strings\0\0\0\0", strings.len())] {
        root.extend([offset as u32, size as u32].map(u32::to_le_bytes).as_flattened());
        root.extend(name);
        offset += size;
    }
    [&root, &stream, strings].concat()
}

#[test]
fn members_and_lookups_need_no_order() -> Result<()> {
    let bytes = metadata_root(
        b"\0a\0b\0c\0",
        &[
            (Table::TypeDef, &[&[0, 0, 0, 0, 0, 1, 1], &[0, 0, 0, 0, 0, 3, 1]]),
            (Table::FieldPtr, &[&[3], &[1], &[2]]),
            (Table::Field, &[&[0, 1, 0], &[0, 3, 0], &[0, 5, 0]]),
            (Table::FieldLayout, &[&[24, 0, 3], &[16, 0, 2], &[8, 0, 1]]),
        ],
    );
    let metadata = Metadata::parse(&bytes)?;
    let describe = |row| -> Result<Vec<_>> {
        let fields = metadata.fields(Token::new(Table::TypeDef, row))?;
        fields
            .map(|field| {
                let (owner, offset) = (metadata.field_owner(field)?, metadata.field_offset(field)?);
                Ok((metadata.get::<Field>(field)?.name, owner.row(), offset))
            })
            .collect()
    };
    assert_eq!(describe(1)?, [("c", 1, Some(24)), ("a", 1, Some(8))]);
    assert_eq!(describe(2)?, [("b", 2, Some(16))]);
    assert_eq!(describe(3).unwrap_err().cause, Cause::NoSuchRow(Table::TypeDef));
    Ok(())
}
