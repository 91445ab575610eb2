//! Downloading a database.
//!
//! Archives differ in their folders and stray files, so images are found in them by hash, and
//! are written under the paths of our own list. No path from an archive is ever written to.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha256};

use crate::databases::Database;

const ARCHIVE_BYTES: u64 = 2 << 30;
/// No image is nearly as large, so a larger entry is not unpacked.
const ENTRY_BYTES: u64 = 1 << 20;

pub struct Fetcher {
    agent: ureq::Agent,
}

impl Default for Fetcher {
    fn default() -> Self {
        Self::new(
            Duration::from_secs(20),
            Duration::from_secs(30 * 60),
            ureq::Proxy::try_from_env(),
        )
    }
}

impl Fetcher {
    fn new(to_answer: Duration, to_finish: Duration, proxy: Option<ureq::Proxy>) -> Self {
        let config = ureq::Agent::config_builder()
            .timeout_resolve(Some(to_answer))
            .timeout_connect(Some(to_answer))
            .timeout_recv_response(Some(to_answer))
            .timeout_global(Some(to_finish));
        Self {
            agent: config.proxy(proxy).build().into(),
        }
    }

    /// Tries each address in turn. The database's folder appears only once it is whole.
    pub fn fetch(&self, database: &Database<'_>, data: &Path) -> Result<()> {
        eprintln!(
            "Fetching {} into {}. {}",
            database.name,
            data.display(),
            database.terms
        );
        fs::create_dir_all(data).with_context(|| format!("cannot make {}", data.display()))?;
        let mut failures = String::new();
        for address in database.addresses {
            match self
                .download(address, data)
                .and_then(|archive| unpack(archive, database, data))
            {
                Ok(()) => return Ok(()),
                Err(error) => failures += &format!("\n  {address}: {error:#}"),
            }
        }
        bail!("{} could not be downloaded:{failures}", database.name)
    }

    /// The archive, in a file with no name that vanishes however the process ends.
    fn download(&self, address: &str, data: &Path) -> Result<File> {
        let body = self.agent.get(address).call()?.into_body();
        let bar = body
            .content_length()
            .map_or_else(ProgressBar::no_length, ProgressBar::new);
        let bar = bar.with_style(ProgressStyle::with_template(
            "[{bar:30}] {bytes} of {total_bytes}, {bytes_per_sec}",
        )?);
        let mut archive = tempfile::tempfile_in(data)?;
        io::copy(
            &mut bar.wrap_read(body.into_with_config().limit(ARCHIVE_BYTES).reader()),
            &mut archive,
        )
        .context("the download was cut off")?;
        Ok(archive)
    }
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn unpack(archive: File, database: &Database<'_>, data: &Path) -> Result<()> {
    let mut archive = zip::ZipArchive::new(io::BufReader::new(archive))
        .context("it is not a whole zip archive")?;
    let mut wanted: HashMap<&str, Vec<&str>> = HashMap::new();
    database
        .images()
        .for_each(|(hash, path)| wanted.entry(hash).or_default().push(path));
    let staging = tempfile::Builder::new()
        .prefix(".fetching-")
        .tempdir_in(data)?;
    let draft = staging.path().join(database.name);
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        ensure!(
            entry.enclosed_name().is_some(),
            "the archive has a path that leaves its folder"
        );
        if !entry.is_file() || entry.size() > ENTRY_BYTES {
            continue;
        }
        let mut bytes = Vec::new();
        entry
            .take(ENTRY_BYTES)
            .read_to_end(&mut bytes)
            .context("the archive is damaged")?;
        for path in wanted
            .remove(sha256(&bytes).as_str())
            .into_iter()
            .flatten()
            .map(|path| draft.join(path))
        {
            fs::create_dir_all(path.parent().unwrap_or(&draft))?;
            fs::write(path, &bytes)?;
        }
    }
    if let Some(example) = wanted.values().flatten().min() {
        bail!(
            "{} images are missing or have the wrong bytes, such as {example}",
            wanted.values().flatten().count()
        );
    }
    // This removes the folder only if it is empty.
    _ = fs::remove_dir(data.join(database.name));
    Ok(fs::rename(draft, data.join(database.name))?)
}

/// Checks a copy that is already there, and never changes it.
pub fn verify(database: &Database<'_>, data: &Path) -> Result<()> {
    let folder = data.join(database.name);
    let differs = |&(hash, path): &(&str, &str)| {
        !fs::read(folder.join(path)).is_ok_and(|bytes| sha256(&bytes) == hash)
    };
    if let Some((_, path)) = database.images().find(differs) {
        bail!(
            "{} is missing or differs from the published image; to fetch {} anew, move its folder away",
            folder.join(path).display(),
            database.name
        );
    }
    eprintln!(
        "{} is already in {}, and every image is as published.",
        database.name,
        data.display()
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Cursor, Write};
    use std::net::TcpListener;

    use super::*;

    const GOOD: [(&str, &str); 3] = [
        ("top/a/one.pgm", "first"),
        ("top/other/two.pgm", "second"),
        ("top/README", "stray"),
    ];

    fn archive(entries: &[(&str, &str)]) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in entries {
            zip.start_file(*name, zip::write::SimpleFileOptions::default())
                .unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    fn response(status: &str, body: &[u8]) -> Vec<u8> {
        [
            format!(
                "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            )
            .as_bytes(),
            body,
        ]
        .concat()
    }

    /// The address of a loopback server that answers one request, then waits before it hangs up.
    fn serve(bytes: Vec<u8>, linger: Duration) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}/faces.zip", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .for_each(drop);
            _ = stream.write_all(&bytes);
            std::thread::sleep(linger);
        });
        address
    }

    fn fetch_from(addresses: &[&str], patience: Duration) -> (tempfile::TempDir, Result<()>) {
        let (first, second) = (sha256(b"first"), sha256(b"second"));
        let checksums = format!("{first}  s1/1.pgm\n{second}  s2/1.pgm\n{second}  s2/copy.pgm\n");
        let database = Database {
            name: "faces",
            terms: "",
            addresses,
            checksums: &checksums,
        };
        let root = tempfile::tempdir().unwrap();
        let data = root.path().join("data");
        let result = Fetcher::new(patience, patience, None)
            .fetch(&database, &data)
            .and_then(|()| verify(&database, &data));
        (root, result)
    }

    fn names(folder: &Path) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    fn assert_fails_cleanly(bytes: Vec<u8>, linger: Duration, patience: Duration, expected: &str) {
        let (root, result) = fetch_from(&[&serve(bytes, linger)], patience);
        let message = format!("{:#}", result.unwrap_err());
        assert!(message.contains(expected), "{message}");
        assert_eq!(names(root.path()), ["data"]);
        assert!(names(&root.path().join("data")).is_empty());
    }

    #[test]
    fn the_mirror_serves_when_the_official_address_fails() {
        let addresses = [
            response("404 Not Found", b""),
            response("200 OK", &archive(&GOOD)),
        ]
        .map(|bytes| serve(bytes, Duration::ZERO));
        let (root, result) = fetch_from(&[&addresses[0], &addresses[1]], Duration::from_secs(30));
        result.unwrap();
        assert_eq!(names(&root.path().join("data")), ["faces"]);
        assert_eq!(
            names(&root.path().join("data/faces/s2")),
            ["1.pgm", "copy.pgm"]
        );
        assert_eq!(
            fs::read(root.path().join("data/faces/s1/1.pgm")).unwrap(),
            b"first"
        );
    }

    #[test]
    fn a_bad_download_leaves_nothing() {
        let whole = response("200 OK", &archive(&GOOD));
        let cases = [
            (whole[..whole.len() - 40].to_vec(), "cut off"),
            (response("404 Not Found", b"gone"), "404"),
            (response("200 OK", b"<html>moved</html>"), "not a whole zip"),
            (
                response("200 OK", &archive(&[GOOD[0], ("top/two.pgm", "altered")])),
                "wrong bytes, such as s2/1.pgm",
            ),
            (
                response(
                    "200 OK",
                    &archive(&[GOOD[0], GOOD[1], ("../../escaped", "second")]),
                ),
                "leaves its folder",
            ),
        ];
        for (bytes, expected) in cases {
            assert_fails_cleanly(bytes, Duration::ZERO, Duration::from_secs(30), expected);
        }
    }

    #[test]
    fn a_silent_server_times_out() {
        assert_fails_cleanly(
            Vec::new(),
            Duration::from_secs(20),
            Duration::from_millis(200),
            "timeout",
        );
    }

    #[test]
    fn the_lists_hold_every_sample_image() {
        assert_eq!(
            crate::DATABASES.map(|database| database.images().count()),
            [165, 400, 2414]
        );
    }
}
