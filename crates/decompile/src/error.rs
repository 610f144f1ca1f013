//! Why a part of a listing could not be made.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Metadata(#[from] kiln_metadata::Error),
    #[error(transparent)]
    Types(#[from] kiln_types::TypeError),
    #[error("{0} nests too deeply")]
    TooDeep(&'static str),
    #[error("invalid IL at IL_{0:04x}: {1}")]
    InvalidIl(u32, &'static str),
    #[error("the method has more than {0} instructions")]
    TooLong(usize),
}
