//! People are neither merged nor invented.

use facedata::{Name, Options};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{folder_with, open, put};

#[test]
fn spellings_of_one_name_are_equal_and_other_names_are_not() {
    let same: [&[&str]; 5] = [
        &["José M", "Jose\u{301}\u{a0} M ", "\u{feff}Jos\u{200b}é\tM"],
        &[
            "12",
            "12.0",
            "12.000",
            "1.200000000000000000e+01",
            "1.2E+01",
            "１２",
        ],
        &["100000", "1e+05"],
        &["0.1", "1.000000000000000056e-01"],
        &["1152921504606846977", "1152921504606846977.0"],
    ];
    for spellings in same {
        assert!(
            spellings
                .iter()
                .all(|text| Name::new(text).as_str() == spellings[0]),
            "{spellings:?}"
        );
    }
    for kept in [
        "1.10",
        "007",
        "12E4",
        "3e-1",
        "Nan",
        "inf",
        "1152921504606846976",
    ] {
        assert_eq!(
            (Name::new(kept).as_str(), Name::new(kept).fault()),
            (kept, None)
        );
    }
    for lost in [
        "",
        " ",
        "nan",
        "#REF!",
        "M\u{fffd}ller",
        "1.15292E+11",
        "1.152921504606846976e+18",
    ] {
        assert!(Name::new(lost).fault().is_some(), "{lost}");
    }
}

#[test]
fn folders_that_may_be_one_person_or_two_are_refused() {
    for (one, other, cause) in [
        ("07", "7", "leading zeros"),
        ("ann", "Ann", "letter case"),
        ("Ann.", "Ann", "final dot"),
        ("1", "1.0", "one number"),
    ] {
        let root = folder_with(&[
            &format!("g/{one}/1.png"),
            "g/x/1.png",
            &format!("p/{other}/1.png"),
            "p/x/2.png",
        ]);
        let probe = Some(root.path().join("p"));
        match facedata::open(
            root.path().join("g"),
            &Options {
                probe,
                ..Options::default()
            },
        ) {
            Ok(joined) => assert_eq!((one, joined.people().len()), ("1", 2)),
            Err(error) => assert!(error.to_string().contains(cause), "{error}"),
        }
    }
    assert!(
        open(folder_with(&["1/1.png", "1.0/1.png"]).path())
            .unwrap_err()
            .contains("one number")
    );
}

#[test]
fn parts_of_a_split_are_nobodys_name() {
    for [one, other] in [
        ["train", "test"],
        ["Training Set", "test_images"],
        ["gallery", "query"],
        ["ann", "test"],
    ] {
        let root = folder_with(&[
            &format!("{one}/User.1.1.png"),
            &format!("{other}/User.1.2.png"),
        ]);
        assert!(
            open(root.path()).unwrap_err().contains("parts of a split"),
            "{one}"
        );
    }
    let people = folder_with(&["Val/1.png", "Dev/1.png", "Testa/1.png", "test2/1.png"]);
    assert_eq!(open(people.path()).unwrap().people().len(), 4);
}

#[cfg(target_os = "linux")]
#[test]
fn bytes_outside_utf_8_merge_nothing() {
    use std::os::unix::ffi::OsStrExt;
    let renamed = |pairs: [(&str, &[u8]); 2]| {
        let root = folder_with(&["a/1.png", "a/2.png", "b/1.png"]);
        for (from, to) in pairs {
            std::fs::rename(
                root.path().join(from),
                root.path().join(std::ffi::OsStr::from_bytes(to)),
            )
            .unwrap();
        }
        open(root.path()).map(|dataset| dataset.samples().len())
    };
    assert!(
        renamed([("a", b"M\xfcller"), ("b", b"M\xf6ller")])
            .unwrap_err()
            .contains("not UTF-8")
    );
    assert!(
        renamed([("a/1.png", b"a/\xfc.png"), ("a/2.png", b"a/\xf6.png")])
            .unwrap_err()
            .contains("not UTF-8")
    );
    assert_eq!(
        renamed([("a/1.png", b"a/1\xfc.png"), ("a/2.png", b"a/2\xf6.png")]),
        Ok(3)
    );
}

#[test]
fn a_list_takes_each_spelling_for_the_same_person() {
    let root = folder_with(&["1.png", "2.png"]);
    let list = put(
        root.path(),
        "list.csv",
        "path,subject,role\n1.png,3,train\n1.png,3.0,gallery\n2.png,3e+00,probe\n",
    );
    assert_eq!(open(&list).unwrap().people(), ["3"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(11), ..Default::default() })]

    #[test]
    fn normalising_twice_changes_nothing(text in "[0-9eE.+ a\u{301}\u{200b}\u{a8}ｅ-]{0,9}") {
        let name = Name::new(&text);
        prop_assert_eq!(Name::new(&name), name);
    }
}
