//! Why a type or member could not be loaded.

use std::fmt::Display;

pub type Result<T> = std::result::Result<T, TypeError>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TypeError {
    #[error("assembly '{display_name}' was not found")]
    MissingAssembly { display_name: String },
    /// `assembly` is the display name of the assembly that was searched.
    #[error("type '{name}' was not found in assembly '{assembly}'")]
    MissingType { name: String, assembly: String },
    #[error("method '{name}' was not found")]
    MissingMethod { name: String },
    #[error("field '{name}' was not found")]
    MissingField { name: String },
    #[error("assembly '{assembly}' is malformed: {message}")]
    BadImage { assembly: String, message: String },
    #[error("'{name}' is invalid: {message}")]
    InvalidType { name: String, message: String },
    /// What [`crate::Ty::flaw`] found.
    #[error("{0}")]
    Flawed(String),
    #[error("the generic arguments of '{name}' nest too deeply")]
    TooDeep { name: String },
}

impl TypeError {
    /// The message of the exception that a program sees.
    pub fn exception_message(&self) -> String {
        match self {
            Self::MissingType { name, assembly } => format!("Could not load type '{name}' from assembly '{assembly}'."),
            Self::MissingMethod { name } => format!("Method not found: '{name}'."),
            Self::MissingField { name } => format!("Field not found: '{name}'."),
            _ => self.to_string(),
        }
    }

    pub(crate) fn invalid(name: impl Display, message: impl Display) -> Self {
        Self::InvalidType { name: name.to_string(), message: message.to_string() }
    }
}
