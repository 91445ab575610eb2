//! Downloads from servers and proxies that these tests start on the loopback address.

use std::fs;
use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use download::{Content, Fetcher, Part, Pinned};
use sha2::{Digest, Sha256};

const GOOD: [(&str, &str); 3] = [
    ("top/a/one.pgm", "first"),
    ("top/other/two.pgm", "second"),
    ("top/README", "stray"),
];
const PATIENT: Duration = Duration::from_secs(30);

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
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

fn read_request(stream: &mut impl Read) {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    lines.take_while(|line| !line.is_empty()).for_each(drop);
}

/// The host and port of a server that gives each connection to `answer`.
fn listen(answer: impl Fn(TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || listener.incoming().flatten().for_each(answer));
    address
}

/// The address of a server that sends `bytes`, and then waits before it hangs up.
fn serve(bytes: Vec<u8>, linger: Duration) -> String {
    let host = listen(move |mut stream| {
        read_request(&mut stream);
        _ = stream.write_all(&bytes);
        std::thread::sleep(linger);
    });
    format!("http://{host}/faces.zip")
}

fn sha256(text: impl AsRef<[u8]>) -> String {
    Sha256::digest(text)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn fetch_into(data: &Path, addresses: &[&str], patience: Duration) -> Result<(), String> {
    let [first, second] = ["first", "second"].map(sha256);
    let checksums = &format!("{first}  s1/1.pgm\n{second}  s2/1.pgm\n{second}  s2/copy.pgm\n");
    let pinned = Pinned {
        name: "faces",
        parts: &[Part {
            addresses,
            content: Content::Zip { checksums },
        }],
    };
    let fetched = Fetcher { patience }.fetch(&pinned, data, &|_, _| ());
    fetched
        .and_then(|()| pinned.verify(data))
        .map_err(|error| error.to_string())
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[track_caller]
fn assert_fails_cleanly(address: &str, patience: Duration, expected: &str) {
    let root = tempfile::tempdir().unwrap();
    let message = fetch_into(&root.path().join("data"), &[address], patience).unwrap_err();
    assert!(
        message.contains(expected) && message.contains(address),
        "{message}"
    );
    assert_eq!(names(root.path()), ["data"]);
    assert!(names(&root.path().join("data")).is_empty());
}

#[test]
fn the_mirror_serves_when_the_official_address_fails() {
    let answers = [
        response("404 Not Found", b""),
        response("200 OK", &archive(&GOOD)),
    ];
    let [official, mirror] = answers.map(|bytes| serve(bytes, Duration::ZERO));
    let data = tempfile::tempdir().unwrap();
    fetch_into(data.path(), &[&official, &mirror], PATIENT).unwrap();
    assert_eq!(names(data.path()), ["faces"]);
    assert_eq!(names(&data.path().join("faces/s2")), ["1.pgm", "copy.pgm"]);
    assert_eq!(
        fs::read(data.path().join("faces/s1/1.pgm")).unwrap(),
        b"first"
    );
}

#[test]
fn a_bad_download_leaves_nothing() {
    let whole = response("200 OK", &archive(&GOOD));
    let altered = archive(&[GOOD[0], ("top/two.pgm", "altered")]);
    let escaping = archive(&[GOOD[0], GOOD[1], ("../../escaped", "second")]);
    let cases = [
        (whole[..whole.len() - 40].to_vec(), "cut off"),
        (response("404 Not Found", b"gone"), "404"),
        (response("200 OK", b"<html>moved</html>"), "not a whole zip"),
        (
            response("200 OK", &altered),
            "wrong bytes, such as s2/1.pgm",
        ),
        (response("200 OK", &escaping), "leaves its folder"),
    ];
    for (bytes, expected) in cases {
        assert_fails_cleanly(&serve(bytes, Duration::ZERO), PATIENT, expected);
    }
}

#[test]
fn a_server_that_falls_silent_before_or_within_its_answer_is_given_up() {
    let whole = response("200 OK", &archive(&GOOD));
    for sent in [0, whole.len() - 40] {
        let address = serve(whole[..sent].to_vec(), Duration::from_secs(600));
        assert_fails_cleanly(&address, Duration::from_millis(200), "timeout");
    }
}

#[test]
fn a_slow_server_is_waited_for() {
    let patience = Duration::from_secs(2);
    let host = listen(move |mut stream| {
        read_request(&mut stream);
        let whole = response("200 OK", &archive(&GOOD));
        for piece in whole.chunks(whole.len().div_ceil(12)) {
            std::thread::sleep(patience / 10);
            _ = stream.write_all(piece);
        }
    });
    let start = Instant::now();
    let data = tempfile::tempdir().unwrap();
    fetch_into(data.path(), &[&format!("http://{host}/")], patience).unwrap();
    assert!(start.elapsed() > patience);
}

/// The environment belongs to the whole process, so tests that change it run this in another.
#[test]
#[ignore = "other tests run it with an environment of their own"]
fn child_process() {
    let data = tempfile::tempdir().unwrap();
    fetch_into(data.path(), &[&std::env::var("ADDRESS").unwrap()], PATIENT).unwrap();
}

fn is_fetched_with(address: &str, environment: &[(&str, &str)]) -> bool {
    let mut child = Command::new(std::env::current_exe().unwrap());
    for name in [
        "http_proxy",
        "https_proxy",
        "all_proxy",
        "no_proxy",
        "ssl_cert_dir",
        "ssl_cert_file",
    ] {
        child.env_remove(name).env_remove(name.to_uppercase());
    }
    child
        .args(["--ignored", "--exact", "child_process"])
        .env("ADDRESS", address);
    child
        .envs(environment.iter().copied())
        .output()
        .unwrap()
        .status
        .success()
}

#[test]
fn the_schemes_own_proxy_comes_first_and_socks_works() {
    // Each proxy answers by itself, so the file arrives only by way of one.
    let direct = serve(response("404 Not Found", b""), Duration::ZERO);
    let answer = |mut stream: TcpStream| {
        read_request(&mut stream);
        _ = stream.write_all(&response("200 OK", &archive(&GOOD)));
    };
    let proxy = format!("http://{}", listen(answer));
    let socks = format!(
        "socks5://{}",
        listen(move |mut stream| {
            // A greeting that offers no authentication, and then a request for an IPv4 address.
            _ = stream.read_exact(&mut [0; 3]);
            _ = stream.write_all(&[5, 0]);
            _ = stream.read_exact(&mut [0; 10]);
            _ = stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]);
            answer(stream);
        })
    );
    let broken = format!("socks5://{}", listen(drop));

    assert!(!is_fetched_with(&direct, &[]));
    assert!(is_fetched_with(
        &direct,
        &[("HTTP_PROXY", &proxy), ("ALL_PROXY", &broken)]
    ));
    assert!(is_fetched_with(&direct, &[("ALL_PROXY", &socks)]));
    assert!(!is_fetched_with(
        &direct,
        &[("HTTP_PROXY", &proxy), ("NO_PROXY", "127.0.0.1")]
    ));
}

/// Other systems keep their roots where a test cannot put one.
#[cfg(target_os = "linux")]
#[test]
fn the_systems_roots_are_trusted_and_no_others() {
    let [own, other] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
    #[allow(
        deprecated,
        reason = "it takes the provider that the crate is built with"
    )]
    let config = rustls::ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(vec![own.cert.der().clone()], key.into());
    let config = Arc::new(config.unwrap());
    let host = listen(move |stream| {
        let connection = rustls::ServerConnection::new(config.clone()).unwrap();
        let mut stream = rustls::StreamOwned::new(connection, stream);
        read_request(&mut stream);
        _ = stream.write_all(&response("200 OK", &archive(&GOOD)));
    });
    let folder = tempfile::tempdir().unwrap();
    let roots = folder.path().join("roots.pem");
    for (root, is_trusted) in [(own.cert.pem(), true), (other.cert.pem(), false)] {
        fs::write(&roots, root).unwrap();
        let environment = [("SSL_CERT_FILE", roots.to_str().unwrap())];
        assert_eq!(
            is_fetched_with(&format!("https://{host}/"), &environment),
            is_trusted
        );
    }
}

#[test]
fn a_folder_of_several_parts_appears_only_once_all_are_as_pinned() {
    let mut tarball = tar::Builder::new(flate2::write::GzEncoder::new(
        Vec::new(),
        Default::default(),
    ));
    let mut header = tar::Header::new_gnu();
    header.set_size(5);
    tarball
        .append_data(&mut header, "top/p1/1.jpg", &b"image"[..])
        .unwrap();
    let tarball = tarball.into_inner().unwrap().finish().unwrap();
    let [archive, list] =
        [&tarball[..], b"list"].map(|body| serve(response("200 OK", body), Duration::ZERO));
    let right = [sha256(&tarball), sha256("list")];
    let wrong = sha256("other");

    let data = tempfile::tempdir().unwrap();
    for [of_archive, of_list] in [
        [&wrong, &right[1]],
        [&right[0], &wrong],
        [&right[0], &right[1]],
    ] {
        assert!(names(data.path()).is_empty());
        let parts = [
            Part {
                addresses: &[&archive],
                content: Content::Tarball { sha256: of_archive },
            },
            Part {
                addresses: &[&list],
                content: Content::File {
                    sha256: of_list,
                    name: "pairs.txt",
                },
            },
        ];
        let fetched = Fetcher::default().fetch(
            &Pinned {
                name: "set",
                parts: &parts,
            },
            data.path(),
            &|_, _| (),
        );
        assert_eq!(fetched.is_ok(), ![of_archive, of_list].contains(&&wrong));
    }
    assert_eq!(names(&data.path().join("set")), ["p1", "pairs.txt"]);
    assert_eq!(
        fs::read(data.path().join("set/p1/1.jpg")).unwrap(),
        b"image"
    );
}
