import subprocess
import sys

import halfface as hf
import numpy as np
import pytest
from PIL import Image

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_arrays_and_files_get_the_commands_answers(orl, command, data):
    known = (np.arange(400) % 10 < 5) & (orl.target < 39)
    model = hf.Recognizer.train(orl.images[known], orl.labels[known], recipe="gabor")
    model.enroll("s40", orl.images[390:393])
    model.save("lab.model")
    with pytest.raises(FileExistsError):
        model.save("lab.model")
    probe = data / "orl" / orl.paths[399]
    (row,) = command("identify", "lab.model", probe)
    for image in probe, orl.images[399], np.asfortranarray(orl.images[399]):
        (match,) = hf.Recognizer.load("lab.model").identify(image)
        assert (match.subject, match.distance) == ("s40", np.float32(row["distance"]))
    assert model.verify("s40", probe).accepted and not model.verify("s1", probe).accepted
    assert model.identify(np.zeros((112, 92), np.uint8)) == []
    model.remove("s40")
    assert "s40" not in model.people
    with pytest.raises(ValueError, match="uint8"):
        model.identify(orl.images[0] / 255)
    with pytest.raises(FileNotFoundError):
        model.identify("absent.png")


def test_photographs_keep_their_colours_as_arrays(data):
    people = [sorted(folder.glob("*.jpg")) for folder in sorted((data / "caltech-part").iterdir()) if folder.is_dir()]
    people = [files for files in people if len(files) > 1][:3]
    model = hf.Recognizer.train([Image.open(files[0]) for files in people], "abc")
    assert model.settings["recipe"] == "photo"
    Image.open(people[1][1]).save("probe.png")
    from_array, from_file = (model.identify(image) for image in (Image.open("probe.png"), "probe.png"))
    assert from_array == from_file and [match.subject for match in from_file if match.accepted] == ["b"]


def test_the_command_starts_without_scikit_learn():
    script = "import sys, halfface.__main__, halfface; halfface.Recognizer; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
    failed = subprocess.run([sys.executable, "-m", "halfface", "inspect", "absent"], capture_output=True, check=False)
    assert failed.returncode == 2 and b"absent" in failed.stderr
