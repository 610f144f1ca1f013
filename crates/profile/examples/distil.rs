//! Turns the training program's profile, on standard input, into `library.profile`. `cargo xtask train` runs this.

use kiln_profile::Profile;

fn main() -> anyhow::Result<()> {
    let trained = Profile::parse(&std::io::read_to_string(std::io::stdin())?)?;
    Ok(std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/library.profile"), trained.of_library().to_text())?)
}
