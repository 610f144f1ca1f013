use kiln_metadata::{File, Image, Table, rows};
use kiln_payload::{Packed, pack};
use kiln_toolchain::Dotnet;

#[test]
fn a_packed_assembly_reads_as_its_file_does() {
    let dotnet = Dotnet::find().unwrap();
    let files = [
        (dotnet.framework_assembly("System.Private.CoreLib"), false),
        (dotnet.framework_assembly("System.Runtime"), true),
        (dotnet.sdk_dir.join("Newtonsoft.Json.dll"), true),
    ];
    for (path, compresses_metadata) in files {
        let bytes = std::fs::read(&path).unwrap();
        let whole = Image::parse(&bytes).unwrap();
        let stored = pack(&whole, compresses_metadata);
        let parts = Packed::new(&stored);
        let packed = Image::read(File::Parts(&parts)).unwrap();

        assert!(stored.len() < bytes.len() / 2, "{}", path.display());
        assert!(packed.raw == whole.raw);
        assert_eq!(stored.as_ptr_range().contains(&packed.raw.as_ptr()), !compresses_metadata);
        assert_eq!(packed.platform().unwrap(), whole.platform().unwrap());
        for method in whole.tokens(Table::MethodDef) {
            assert_eq!(packed.body(method).unwrap(), whole.body(method).unwrap());
        }
        for field in whole.tokens(Table::Field) {
            assert_eq!(packed.field_data(field, 8).unwrap(), whole.field_data(field, 8).unwrap());
        }
        for (_, resource) in whole.rows::<rows::ManifestResource>().flatten() {
            assert!(packed.resource_data(&resource).unwrap() == whole.resource_data(&resource).unwrap());
        }
    }
}
