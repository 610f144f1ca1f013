//! Compiles the C# in `programs` and checks the type system on it and on the class library.

mod fixtures;
mod oracle;
