//! Tests of the reader, in one binary so that they link once and share what they compile.

mod damage;
mod encodings;
mod fixtures;
mod framework;
mod listing;
mod oracle;
mod publicize;
mod sample;
mod uncompressed;
