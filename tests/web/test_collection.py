from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import glyphlab
from glyphlab.web import collection


@pytest.fixture
def correct(upload):
    def post(client, image, label):
        return client.post("/corrections", files=upload(image), data={"label": str(label)})

    return post


def pictures():
    return sorted(path.as_posix() for path in Path().rglob("*.png"))


def test_corrections_merge_with_other_training_data(connect, correct, digits):
    x, y, x_test, _ = digits
    client = connect(collect="kept")
    assert correct(client, x_test[0], 3).status_code == 201
    data = glyphlab.load_data((x[:500], y[:500]), "kept")
    assert data.labels.tolist() == [*y[:500], 3]
    assert np.array_equal(data.images[-1], x_test[0])


def test_correcting_again_moves_the_picture_and_it_can_be_taken_back(connect, correct, digits):
    client = connect(collect="kept")
    first, second = (correct(client, digits[2][0], label).json() for label in (3, 5))
    assert (second["id"], second["corrections"]) == (first["id"], 1)
    assert pictures() == [f"kept/5/{first['id']}.png"]
    assert connect(collect="kept").get("/model").json()["corrections"] == 1
    assert client.delete(f"/corrections/{first['id']}").json() == {"corrections": 0}
    assert client.delete(f"/corrections/{first['id']}").status_code == 404
    assert pictures() == []


def test_nothing_is_saved_unasked(client, correct, digits):
    response = correct(client, digits[2][0], 3)
    assert response.status_code == 404
    assert "--collect" in response.json()["detail"]


def test_no_path_comes_from_a_request(connect, correct, upload, digits):
    client = connect(collect="kept")
    for label in ("../3", "3/../..", "", "10"):
        assert correct(client, digits[2][0], label).status_code == 422
    assert "blank" in correct(client, np.zeros((28, 28), np.uint8), 3).json()["detail"]
    files = {"files": ("../../mine.png", upload(digits[2][0])[0][1][1])}
    saved = client.post("/corrections", files=files, data={"label": "3"}).json()
    Path("kept/3/mine.png").touch()
    assert client.delete("/corrections/mine").status_code == 404
    assert pictures() == [f"kept/3/{saved['id']}.png", "kept/3/mine.png"]


def test_links_do_not_lead_out(connect, correct, digits, tmp_path):
    client = connect(collect="kept")
    (tmp_path / "outside").mkdir()
    (tmp_path / "kept" / "3").symlink_to(tmp_path / "outside")
    assert correct(client, digits[2][0], 3).status_code == 507
    assert pictures() == []


def test_any_label_comes_back_from_the_folder(connect, correct, awkward_model, digits):
    labels = awkward_model.classes.tolist()
    for at, label in enumerate(labels):  # Each start finds the list that the last one wrote.
        assert correct(connect(awkward_model, collect="kept"), digits[2][at], label).is_success
        assert sorted(glyphlab.load_data("kept").labels.astype(str)) == labels[: at + 1]
    assert all(path.startswith("kept/") for path in pictures())
    assert len({path.split("/")[1].lower() for path in pictures()}) == len(labels)


def test_a_class_may_be_called_as_exports_call_no_class(digits):
    kept = collection.Collection(Path("kept"), labels := ["Unlabeled", "a", "no_label"])
    for image, label in zip(digits[2], labels, strict=False):
        kept.add(image, label, is_row=False)
    assert sorted(glyphlab.load_data("kept").labels) == labels


def test_a_folder_that_cannot_serve_is_refused_at_the_start(connect, awkward_model):
    Path("labels.csv").write_text("file,label\nscan.png,a\n")
    for folder, reason in ((".", "other data"), ("labels.csv", "Cannot write")):
        with pytest.raises(glyphlab.GlyphlabError, match=reason):
            connect(awkward_model, collect=folder)


def test_the_folder_does_not_grow_without_end(connect, correct, digits, monkeypatch):
    monkeypatch.setattr(collection, "MOST_CORRECTIONS", 2)
    client = connect(collect="kept")
    statuses = [correct(client, digits[2][at], 3).status_code for at in (0, 1, 2, 1)]
    assert statuses == [201, 201, 507, 201]


def test_a_list_of_labels_never_hides_the_users_own_pictures(connect, awkward_model):
    Path("own/plain").mkdir(parents=True)
    Path("own/plain/scan.jpg").touch()
    with pytest.raises(glyphlab.GlyphlabError, match=r"other pictures, such as plain/scan\.jpg"):
        connect(awkward_model, collect="own")
    assert not Path("own/labels.csv").exists()


def test_the_users_own_pictures_do_not_count_as_corrections(connect, correct, digits):
    Path("own/3").mkdir(parents=True)
    Path("own/3/scan.png").touch()
    assert correct(connect(collect="own"), digits[2][0], 3).json()["corrections"] == 1


def test_a_prepared_image_is_not_prepared_again(connect, upload, digits):
    client, image = connect(collect="kept"), 255 - digits[2][0]

    def post(image, prepared):
        options = {"params": {"prepared": prepared}, "data": {"label": "7"}}
        return client.post("/corrections", files=upload(image), **options).json()

    for prepared in (True, False):
        saved = Image.open(f"kept/{post(image, prepared)['file']}")
        assert np.array_equal(saved, image) == prepared
    assert "a prepared image is 28x28" in post(image[1:], True)["detail"]


def test_rows_teach_the_model_that_read_them_and_no_classifier(connect, correct, upload, digits):
    x, y, x_test, _ = digits
    client = connect(collect="kept")
    for at, text in enumerate(["7", "2", " 9 "]):
        saved = client.post("/corrections", files=upload(x_test[at]), data={"text": text}).json()
    assert (saved["label"], saved["corrections"]) == ("9", 3)
    for at in (3, 4):
        correct(client, x_test[at], at)
    assert glyphlab.load_data((x[:50], y[:50]), "kept").labels.tolist() == [*y[:50], 3, 4]
    run = glyphlab.train("kept", from_="digits", budget=1, jobs=1, report=False, verbose=False)
    assert sorted(run.data.texts) == ["2", "7", "9"]
    assert run["recipe"] == "rows, from digits"

    taught = connect(run.model, collect="kept")
    assert taught.get("/model").json()["kind"] == "rows"
    assert "the field text" in correct(taught, x_test[0], 7).json()["detail"]
    assert taught.delete(f"/corrections/{saved['id']}").status_code == 200
    assert len(list(Path("kept").glob("*.*"))) == 4


def test_a_text_that_cannot_be_learned_is_refused(connect, upload, awkward_model, digits):
    def reason(client, text, image=digits[2][0]):
        return client.post("/corrections", files=upload(image), data={"text": text}).json()[
            "detail"
        ]

    client = connect(collect="kept")
    assert "cannot be a label" in reason(client, "1" * 201)
    assert "cannot be a label" in reason(client, "1\x07")
    assert "times as wide" in reason(client, "1", np.zeros((2, 200), np.uint8))
    assert "Give the field label" in reason(connect(awkward_model, collect="other"), "12")
    assert pictures() == []
