//! Where the open databases are, and what their images must be.

use std::path::Path;

#[derive(Clone, Copy)]
pub struct Database<'a> {
    pub name: &'a str,
    pub terms: &'a str,
    /// The official address, then a mirror that is pinned to a commit.
    pub addresses: &'a [&'a str],
    /// A line for each image: its SHA-256, two spaces and its path.
    pub checksums: &'a str,
}

impl Database<'_> {
    /// Whether its folder exists and holds anything.
    pub fn is_in(&self, data: &Path) -> bool {
        data.join(self.name)
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_some())
    }

    /// Each image's hash and path.
    pub fn images(&self) -> impl Iterator<Item = (&str, &str)> {
        self.checksums
            .lines()
            .filter_map(|line| line.split_once("  "))
    }
}

pub const DATABASES: [Database<'static>; 3] = [
    Database {
        name: "yale",
        terms: "The Yale Face Database is free for research, and may not be put in another public database. \
                Cite Belhumeur, Hespanha and Kriegman 1997.",
        addresses: &[
            "http://vision.ucsd.edu/datasets/yale_face_dataset_original/yalefaces.zip",
            "https://codeload.github.com/sonhl0723/yale-face-dataset-recognition/zip/49a81701fdd5247728e8356553ed6c05973c767f",
        ],
        checksums: include_str!("../checksums/yale.sha256"),
    },
    Database {
        name: "orl",
        terms: "Use of the ORL Database of Faces must credit Olivetti Research Laboratory. Cite Samaria and Harter 1994.",
        addresses: &[
            "https://www.cl.cam.ac.uk/Research/DTG/attarchive/pub/data/att_faces.zip",
            "https://codeload.github.com/harveyslash/Facial-Similarity-with-Siamese-Networks-in-Pytorch/zip/f4a5352e38a25dca8eae68bcef5aa3ac7bbcb270",
        ],
        checksums: include_str!("../checksums/orl.sha256"),
    },
    Database {
        name: "yaleb",
        terms: "The Extended Yale Face Database B is free for research. Cite Georghiades et al. 2001 and Lee et al. 2005.",
        addresses: &[
            "http://vision.ucsd.edu/extyaleb/CroppedYaleBZip/CroppedYale.zip",
            "https://codeload.github.com/saikaisa/eigenface/zip/9e1d10d53a1e2fa42ed94e39ba9b48569fba20ad",
        ],
        checksums: include_str!("../checksums/yaleb.sha256"),
    },
];
