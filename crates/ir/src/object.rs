//! Objects that lie in the program's static data.

use crate::{Constant, Type, descriptor, offset_of};
use kiln_abi::object_layout::HEADER_SIZE;
use kiln_types::{Field, Ty};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

const WORD: u32 = 8;
/// Twice the code that assigns a word, since data also costs no time.
const BYTES_PER_ASSIGNMENT: usize = 32;
const SMALLEST_SPARSE: usize = 256;

/// What tells one static object from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectName {
    /// The one static object of a class that has no fields.
    Shared(Ty),
    /// The delegate that the C# compiler keeps in this field.
    Cached(Field),
    /// The object with this number among those that the type's static constructor leaves behind.
    Built(Ty, u32),
}

impl ObjectName {
    /// The type whose code stands for the object's creation.
    pub fn owner(self) -> Ty {
        match self {
            Self::Shared(ty) | Self::Built(ty, _) => ty,
            Self::Cached(field) => field.owner(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct StaticObject(&'static ObjectData);

struct ObjectData {
    name: ObjectName,
    class: Ty,
    /// Objects can refer to each other, so this comes later.
    contents: OnceLock<Image>,
}

/// What some memory holds when the program starts.
#[derive(Clone, Debug, Default)]
pub struct Image {
    pub bytes: Vec<u8>,
    /// The words that hold addresses, in order of offset. Their bytes are zero.
    pub addresses: Vec<(u32, Constant)>,
}

impl StaticObject {
    /// [`Self::fill`] must follow before the object enters the IR.
    pub fn new(name: ObjectName, class: Ty) -> Self {
        Self(Box::leak(Box::new(ObjectData { name, class, contents: OnceLock::new() })))
    }

    /// `contents` is the whole object, header included.
    pub fn fill(self, contents: Image) {
        assert!(self.0.contents.set(contents).is_ok(), "{self} is filled twice");
    }

    /// An instance of a class whose other fields are zero. Each value is an address or zero.
    pub fn with_fields(name: ObjectName, class: Ty, fields: &[(Field, Constant)]) -> kiln_types::Result<Self> {
        let bytes = vec![0; class.object_size()? as usize];
        let fields = fields.iter().filter(|field| !field.1.is_zero()).map(|&(field, value)| (offset_of(field), value));
        let mut addresses: Vec<_> = fields.chain([(0, Constant::Descriptor(class))]).collect();
        addresses.sort_by_key(|address| address.0);
        let object = Self::new(name, class);
        object.fill(Image { bytes, addresses });
        Ok(object)
    }

    pub fn shared(class: Ty) -> kiln_types::Result<Self> {
        Self::with_fields(ObjectName::Shared(class), class, &[])
    }

    pub fn name(self) -> ObjectName {
        self.0.name
    }

    pub fn class(self) -> Ty {
        self.0.class
    }

    pub fn contents(self) -> &'static Image {
        self.0.contents.get().expect("a static object is filled before it is used")
    }

    /// Whether no code can write to the object.
    pub fn is_immutable(self) -> bool {
        self.class().is_delegate() || self.class() == self.class().universe().known.string
    }

    /// The length of an array or string.
    pub fn length(self) -> Option<Constant> {
        self.contents().read(HEADER_SIZE, Type::I32)
    }

    /// The offsets of the references that can come to point into the heap.
    pub fn roots(self) -> Vec<u32> {
        let class = self.class();
        let words = if self.is_immutable() { Vec::new() } else { descriptor::reference_words(class) };
        let (first, stride) = if class.is_array() { descriptor::array_sizes(class) } else { (0, 0) };
        let count = if class.is_array() { self.length().and_then(Constant::integer).unwrap_or(0) as u32 } else { 1 };
        (0..count).flat_map(|index| words.iter().map(move |word| first + index * stride + word * WORD)).collect()
    }
}

impl Image {
    /// The number or address at `offset`; `None` for a struct, a vector or part of an address.
    pub fn read(&self, offset: u32, storage: Type) -> Option<Constant> {
        let end = offset.checked_add(storage.size())?;
        let bytes = self.bytes.get(offset as usize..end as usize)?;
        let next = self.addresses.partition_point(|&(start, _)| start + WORD <= offset);
        if let Some(&(start, address)) = self.addresses.get(next).filter(|address| address.0 < end) {
            return (start == offset && address.ty() == storage).then_some(address);
        }
        Constant::decode(storage, bytes)
            .or_else(|| bytes.iter().all(|&byte| byte == 0).then(|| Constant::zero(storage)))
    }

    /// The bytes that the executable needs for it.
    pub fn stored_size(&self) -> usize {
        let numbers = self.bytes.chunks(WORD as usize).filter(|word| word.iter().any(|&byte| byte != 0));
        self.bytes.len().min((numbers.count() + self.addresses.len()) * BYTES_PER_ASSIGNMENT)
    }

    /// Whether it is mostly zeros, so that writing the rest at the start is cheaper than storing it.
    pub fn is_sparse(&self) -> bool {
        self.bytes.len() >= SMALLEST_SPARSE && self.stored_size() < self.bytes.len()
    }
}

impl PartialEq for StaticObject {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for StaticObject {}

impl Hash for StaticObject {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Display for StaticObject {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            ObjectName::Shared(class) => write!(out, "{class}"),
            ObjectName::Cached(field) => write!(out, "{} in {field}", self.class()),
            ObjectName::Built(owner, number) => write!(out, "{} {number} of {owner}", self.class()),
        }
    }
}

impl fmt::Debug for StaticObject {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
