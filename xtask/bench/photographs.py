"""OpenCV and onnxruntime with halfface's two networks. It is run as `peers.py` is."""

import tempfile
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper
from peers import Array, Work, time_named

DETECTOR = "face_detection_yunet_2023mar.onnx"
EMBEDDER = "face_recognition_sface_2021dec_int8bq.onnx"
# OpenCV's own threshold, and the score that halfface asks of a face.
LEAST_COSINE = 0.363
LEAST_SCORE = 0.6


def with_float_weights(path: Path) -> onnx.ModelProto:
    """OpenCV cannot run weights that are stored in 8-bit blocks."""
    model = onnx.load(path)
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in list(graph.node):
        if node.op_type == "DequantizeLinear":
            levels, scales, zeros = (weights[name].astype(np.float32) for name in node.input)
            attributes = {attribute.name: attribute.i for attribute in node.attribute}
            blocks = np.arange(levels.shape[attributes["axis"]]) // attributes["block_size"]
            scales, zeros = (np.take(part, blocks, attributes["axis"]) for part in (scales, zeros))
            weights[node.output[0]] = (levels - zeros) * scales
        elif node.op_type == "Reshape" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]].reshape(weights[node.input[1]])
        else:
            continue
        graph.node.remove(node)
    used = {name for node in graph.node for name in node.input}
    image = next(value for value in graph.input if value.name == "data")
    del graph.initializer[:], graph.input[:]
    graph.initializer.extend(numpy_helper.from_array(weights[name], name) for name in weights if name in used)
    graph.input.append(image)
    return model


def identify(networks: str, gallery: str, probes: str, longest_side: int | None) -> Work:
    """The answer is the photographs in which the right person is named. They are shrunk for the detector if asked."""
    cv2.setNumThreads(2)
    detector = cv2.FaceDetectorYN.create(str(Path(networks, DETECTOR)), "", (320, 320), LEAST_SCORE)
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        onnx.save(with_float_weights(Path(networks, EMBEDDER)), file.name)
        embedder = cv2.FaceRecognizerSF.create(file.name, "")

    def embeddings(path: Path) -> list[Array]:
        """Those of every face, the largest first."""
        image = np.asarray(cv2.imread(str(path)))
        scale = min(1, longest_side / max(image.shape)) if longest_side else 1
        seen = image if scale == 1 else cv2.resize(image, None, fx=scale, fy=scale)
        detector.setInputSize((seen.shape[1], seen.shape[0]))
        _, faces = detector.detect(seen)
        ordered = [] if faces is None else sorted(faces, key=lambda face: -face[2])
        codes = [embedder.feature(embedder.alignCrop(image, face / scale))[0] for face in ordered]
        return [code / np.linalg.norm(code) for code in codes]

    enrolled = sorted(Path(gallery).glob("*/*"))
    templates = np.array([embeddings(path)[0] for path in enrolled])

    def names(path: Path) -> set[str]:
        cosines = [templates @ code for code in embeddings(path)]
        return {enrolled[own.argmax()].parent.name for own in cosines if own.max() > LEAST_COSINE}

    return lambda: float(sum(path.parent.name in names(path) for path in sorted(Path(probes).glob("*/*"))))


def network(networks: str, name: str) -> Work:
    """Ten runs on one thread: the detector at 640 x 480, or the embedder."""
    if name == "detector":
        model, shape = onnx.load(Path(networks, DETECTOR)), (1, 3, 480, 640)
        del model.graph.value_info[:]
        for value in (*model.graph.input, *model.graph.output):
            value.type.tensor_type.ClearField("shape")
    else:
        model, shape = with_float_weights(Path(networks, EMBEDDER)), (1, 3, 112, 112)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    inputs = {model.graph.input[0].name: np.full(shape, 128, np.float32)}
    return lambda: float(len([session.run(None, inputs) for _ in range(10)]))


if __name__ == "__main__":
    time_named(globals())
