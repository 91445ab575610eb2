//! Checking a folder against its pins.

use download::{Content, Part, Pinned};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let checksums = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  abc.txt";
    let letters = Pinned {
        name: "letters",
        parts: &[Part {
            addresses: &["https://example.org/letters.zip"],
            content: Content::Zip { checksums },
        }],
    };
    let data = tempfile::tempdir()?;
    // `Fetcher::default().fetch(&letters, data.path(), &|_, _| ())` would download them.
    std::fs::create_dir(data.path().join("letters"))?;
    std::fs::write(data.path().join("letters/abc.txt"), "abc")?;
    Ok(letters.verify(data.path())?)
}
