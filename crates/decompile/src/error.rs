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
}
