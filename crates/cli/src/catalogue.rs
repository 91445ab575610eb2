//! What can be fetched. Its makers' own address comes first, and then any mirror.

use download::{Content, Part, Pinned};
use pipeline::Networks;

pub struct Item {
    /// What a user agrees to.
    pub terms: &'static str,
    pub pinned: Pinned<'static>,
}

pub const CATALOGUE: [Item; 5] = [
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
    Item {
        terms: "Labeled Faces in the Wild is free for research. Cite Huang, Ramesh, Berg and Learned-Miller 2007.",
        pinned: Pinned {
            name: "lfw",
            parts: &[
                Part {
                    addresses: &["https://ndownloader.figshare.com/files/5976018"],
                    content: Content::Tarball {
                        sha256: "055f7d9c632d7370e6fb4afc7468d40f970c34a80d4c6f50ffec63f5a8d536c0",
                    },
                },
                Part {
                    addresses: &["https://ndownloader.figshare.com/files/5976006"],
                    content: Content::File {
                        sha256: "ea42330c62c92989f9d7c03237ed5d591365e89b3e649747777b70e692dc1592",
                        name: "pairs.txt",
                    },
                },
            ],
        },
    },
    NETWORKS,
];

pub const NETWORKS: Item = Item {
    terms: "The detector YuNet is under the MIT licence, and the embedder SFace under Apache-2.0. SFace's training data are not documented.",
    pinned: Pinned {
        name: "networks",
        parts: &[
            Part {
                addresses: &[
                    "https://huggingface.co/opencv/face_detection_yunet/resolve/main/face_detection_yunet_2023mar.onnx",
                    "https://media.githubusercontent.com/media/opencv/opencv_zoo/main/models/face_detection_yunet/face_detection_yunet_2023mar.onnx",
                ],
                content: Content::File {
                    sha256: "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
                    name: Networks::DETECTOR,
                },
            },
            Part {
                addresses: &[
                    "https://huggingface.co/opencv/face_recognition_sface/resolve/main/face_recognition_sface_2021dec_int8bq.onnx",
                    "https://media.githubusercontent.com/media/opencv/opencv_zoo/main/models/face_recognition_sface/face_recognition_sface_2021dec_int8bq.onnx",
                ],
                content: Content::File {
                    sha256: Networks::EMBEDDER_SHA256,
                    name: Networks::EMBEDDER,
                },
            },
        ],
    },
};

#[test]
fn the_lists_hold_every_sample_image() {
    let counts = CATALOGUE[..3]
        .iter()
        .map(|item| item.pinned.parts[0].content.files().len());
    assert_eq!(Vec::from_iter(counts), [165, 400, 2414]);
}
