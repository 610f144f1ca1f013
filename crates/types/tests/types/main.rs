//! Compiles the C# in `programs` and checks the type system on it and on the class library.

mod bad_input;
mod dynamic_module;
mod fixtures;
mod layout;
mod members;
mod oracle;
mod soundness;
mod versions;
