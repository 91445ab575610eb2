//! What can be fetched. Each has its official address, and then a mirror that is pinned to a commit.

use download::{Content, Part, Pinned};

pub struct Item {
    /// What a user agrees to.
    pub terms: &'static str,
    pub pinned: Pinned<'static>,
}

pub const CATALOGUE: [Item; 3] = [
    Item {
        terms: "The Yale Face Database is free for research, and may not be put in another public database. \
                Cite Belhumeur, Hespanha and Kriegman 1997.",
        pinned: Pinned {
            name: "yale",
            parts: &[Part {
                addresses: &[
                    "http://vision.ucsd.edu/datasets/yale_face_dataset_original/yalefaces.zip",
                    "https://codeload.github.com/sonhl0723/yale-face-dataset-recognition/zip/49a81701fdd5247728e8356553ed6c05973c767f",
                ],
                content: Content::Zip {
                    checksums: include_str!("../checksums/yale.sha256"),
                },
            }],
        },
    },
    Item {
        terms: "Use of the ORL Database of Faces must credit Olivetti Research Laboratory. Cite Samaria and Harter 1994.",
        pinned: Pinned {
            name: "orl",
            parts: &[Part {
                addresses: &[
                    "https://www.cl.cam.ac.uk/Research/DTG/attarchive/pub/data/att_faces.zip",
                    "https://codeload.github.com/harveyslash/Facial-Similarity-with-Siamese-Networks-in-Pytorch/zip/f4a5352e38a25dca8eae68bcef5aa3ac7bbcb270",
                ],
                content: Content::Zip {
                    checksums: include_str!("../checksums/orl.sha256"),
                },
            }],
        },
    },
    Item {
        terms: "The Extended Yale Face Database B is free for research. Cite Georghiades et al. 2001 and Lee et al. 2005.",
        pinned: Pinned {
            name: "yaleb",
            parts: &[Part {
                addresses: &[
                    "http://vision.ucsd.edu/extyaleb/CroppedYaleBZip/CroppedYale.zip",
                    "https://codeload.github.com/saikaisa/eigenface/zip/9e1d10d53a1e2fa42ed94e39ba9b48569fba20ad",
                ],
                content: Content::Zip {
                    checksums: include_str!("../checksums/yaleb.sha256"),
                },
            }],
        },
    },
];

#[test]
fn the_lists_hold_every_sample_image() {
    let counts = CATALOGUE[..3]
        .iter()
        .map(|item| item.pinned.parts[0].content.files().len());
    assert_eq!(Vec::from_iter(counts), [165, 400, 2414]);
}
