//! Pairs, and what the commands do with networks that are missing, damaged or the user's own. The
//! embedders here are generated, and only average the pixels in cells.

use image::{Rgb, RgbImage};
use rten_onnx::onnx::{
    AttributeProto, AttributeType, DataType, Dimension, GraphProto, ModelProto, NodeProto,
    OperatorSetIdProto, TensorShapeProto, TypeProto, TypeProtoTensor, ValueInfoProto,
};

use crate::support::{FACES, Scratch, rows};

/// A network that takes images of this `side`, and gives the mean colour of each `cell`.
fn embedder(side: i64, cell: i64) -> Vec<u8> {
    let square = |name: &str| AttributeProto {
        name: Some(name.into()),
        ints: vec![cell; 2],
        r#type: Some(AttributeType::INTS),
        ..Default::default()
    };
    let dimension = |count| Dimension {
        dim_value: Some(count),
        dim_param: None,
    };
    let image = TypeProtoTensor {
        elem_type: Some(DataType::FLOAT),
        shape: Some(TensorShapeProto {
            dim: [1, 3, side, side].map(dimension).into(),
        }),
    };
    let graph = GraphProto {
        node: vec![NodeProto {
            op_type: Some("AveragePool".into()),
            input: vec!["image".into()],
            output: vec!["means".into()],
            attribute: vec![square("kernel_shape"), square("strides")],
            ..Default::default()
        }],
        input: vec![ValueInfoProto {
            name: Some("image".into()),
            r#type: Some(TypeProto {
                tensor_type: Some(image),
                sequence: None,
            }),
        }],
        output: vec![ValueInfoProto {
            name: Some("means".into()),
            r#type: None,
        }],
        ..Default::default()
    };
    let model = ModelProto {
        ir_version: Some(8),
        graph: Some(graph),
        opset_import: vec![OperatorSetIdProto {
            domain: None,
            version: Some(13),
        }],
        ..Default::default()
    };
    model.write_buf().unwrap()
}

#[test]
fn without_networks_train_uses_gabor_and_the_rest_say_how_to_get_them() {
    let scratch = Scratch::with_faces(FACES);
    let said = scratch.run("train faces --out model").ok().stderr;
    assert!(
        said.contains("needs cropped faces") && said.contains("halfface fetch networks"),
        "{said}"
    );
    for line in [
        "detect faces",
        "train faces --recipe photo --out other",
        "evaluate faces --split first:3 --center face",
    ] {
        scratch.run(line).fails_with(&["halfface fetch networks"]);
    }
}

#[test]
fn a_damaged_or_unsuitable_network_is_named() {
    let scratch = Scratch::with_faces(FACES);
    scratch.write("cut.onnx", &embedder(112, 8)[..40]);
    scratch.write("page.onnx", "<html>Sign in</html>");
    scratch.write("empty.onnx", "");
    scratch.write("large.onnx", embedder(224, 8));
    scratch.write("wide.onnx", embedder(112, 2));
    for (file, cause) in [
        ("cut.onnx", "not a whole ONNX network"),
        ("page.onnx", "not a whole ONNX network"),
        ("empty.onnx", "not a whole ONNX network"),
        ("large.onnx", "should be 1 x 3 x 112 x 112"),
        ("wide.onnx", "9408 values"),
        ("absent.onnx", ""),
    ] {
        scratch
            .run(&format!(
                "evaluate faces --split first:3 --center none --network {file}"
            ))
            .fails_with(&[file, cause]);
    }
}

#[test]
fn an_embedder_sees_colour_from_minus_one_to_one() {
    let scratch = Scratch::new();
    scratch.write("mean.onnx", embedder(112, 112));
    for (name, colour) in [
        ("a/1", [255, 0, 0]),
        ("a/2", [255, 51, 0]),
        ("b/1", [0, 130, 0]),
        ("b/2", [0, 130, 20]),
    ] {
        let image = RgbImage::from_pixel(112, 112, Rgb(colour));
        image
            .save(scratch.made(&format!("colours/{name}.png")))
            .unwrap();
    }
    scratch.run("evaluate colours --split first:1 --center none --face full --network mean.onnx --export scores --out out").ok();
    let scores = std::fs::read_dir(scratch.path("out/scores"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    let scores = rows(&std::fs::read_to_string(scores.path()).unwrap());
    // Between (1, -1, -1) and (1, -0.6, -1).
    let expected = 1.0 - 2.6 / (3.0f32 * 2.36).sqrt();
    assert!(
        (scores[0]["score"].parse::<f32>().unwrap() + expected).abs() < 1e-4,
        "{scores:?}"
    );
}

#[test]
fn a_model_refuses_another_network() {
    let scratch = Scratch::with_faces(FACES);
    scratch.write("own.onnx", embedder(112, 8));
    scratch
        .run("train faces --center none --network own.onnx --out model")
        .ok();
    let identify = "identify model faces/p2/1.png";
    assert_eq!(scratch.csv(identify)[0]["subject"], "p2");

    std::fs::rename(scratch.path("own.onnx"), scratch.path("moved.onnx")).unwrap();
    assert_eq!(
        scratch.csv(&format!("{identify} --network moved.onnx"))[0]["subject"],
        "p2"
    );
    scratch.write("own.onnx", embedder(112, 14));
    scratch.run(identify).fails_with(&["own.onnx", "network"]);
}

/// Points on a line: two for each of four people, `spreads` apart, with the people 50 apart.
fn with_points(spreads: [u8; 4]) -> Scratch {
    let scratch = Scratch::new();
    for (person, spread) in (0u8..).zip(spreads) {
        for (shot, level) in [(1, 50 * person), (2, 50 * person + spread)] {
            let image = image::GrayImage::from_pixel(1, 1, [level].into());
            image
                .save(scratch.made(&format!("points/p{person}/p{person}_000{shot}.png")))
                .unwrap();
        }
    }
    scratch
}

#[test]
fn each_fold_of_pairs_is_judged_by_the_threshold_of_the_others() {
    // The first fold's threshold lies between 4 and 50, and fails the pair at 45 alone.
    let scratch = with_points([2, 4, 6, 45]);
    scratch.write("pairs.txt", "2\t2\np0\t1\t2\np1\t1\t2\np0\t1\tp1\t1\np1\t1\tp2\t1\np2\t1\t2\np3\t1\t2\np2\t1\tp3\t1\np0\t1\tp3\t1\n");
    let line = "evaluate points --method direct --pairs";
    let clean = scratch
        .csv(&format!("{line} pairs.txt --out out"))
        .remove(0);
    assert_eq!([&clean["correct"], &clean["total"]], ["7", "8"]);
    // The folds score 1 and 0.75.
    assert!(
        (clean["standard_error"].parse::<f64>().unwrap() - 0.125).abs() < 1e-9,
        "{clean:?}"
    );
    assert_eq!(rows(&scratch.read("out/pairs.csv")).len(), 8);
    scratch.run("report out/results.json --out again").ok();

    let mut table = "My pairs\n\nFold;Image 1;Image 2\n".to_owned();
    for (fold, [a, i, b, j]) in [
        (1, [0, 1, 0, 2]),
        (1, [1, 1, 1, 2]),
        (1, [0, 1, 1, 1]),
        (1, [1, 1, 2, 1]),
        (2, [2, 1, 2, 2]),
        (2, [3, 1, 3, 2]),
        (2, [2, 1, 3, 1]),
        (2, [0, 1, 3, 1]),
    ] {
        table += &format!("{fold};p{a}/p{a}_000{i}.png;p{b}\\p{b}_000{j}.png\r\n");
    }
    scratch.write("pairs.csv", table);
    let own = scratch.csv(&format!("{line} pairs.csv")).remove(0);
    assert_eq!(
        [&own["correct"], &own["standard_error"]],
        [&clean["correct"], &clean["standard_error"]]
    );

    for (text, cause) in [
        ("2\t2\np0\t1\t2\n", "promises 2 folds"),
        ("p0\t1\t3\n", "p0_0003"),
        (
            "image1,image2,same\np0_0001.png,p1_0001.png,1\n",
            "contradicts",
        ),
        ("p0\t1\t2\np1\t1\t2\n", "two of each"),
    ] {
        scratch.write("bad.txt", text);
        scratch
            .run(&format!("{line} bad.txt"))
            .fails_with(&["bad.txt", cause]);
    }
}
