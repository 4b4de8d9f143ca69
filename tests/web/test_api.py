import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

import glyphlab
from glyphlab.web import uploads

JSON = {"content-type": "application/json"}


def seen(answer):
    return np.array(Image.open(io.BytesIO(base64.b64decode(answer["image"].split(",")[1]))))


def on_paper(*images):
    row = np.pad(np.hstack(images), 6)
    return np.array(Image.fromarray(255 - row).resize(np.multiply(row.shape[::-1], 4).tolist()))


def test_pictures_get_the_answers_of_the_command(client, upload, digits, command, tmp_path):
    files = upload(*digits[2][:3], *map(on_paper, digits[2][3:6]))
    for _, (name, content) in files:
        (tmp_path / name).write_bytes(content)
    names = [name for _, (name, _) in files]
    expected = json.loads(command("predict", "digits", *names, "--json", "--probabilities")[1])
    answers = client.post("/predict", files=files).json()["predictions"]
    assert [a["label"] for a in answers] == expected["labels"] == digits[3][:6].tolist()
    assert [a["file"] for a in answers] == names
    assert [a["status"] for a in answers] == expected["status"]
    assert np.allclose([a["probabilities"] for a in answers], expected["probabilities"])
    for answer in answers:
        best = sorted(enumerate(answer["probabilities"]), key=lambda pair: -pair[1])[:3]
        assert [(c["label"], c["probability"]) for c in answer["top"]] == best


def test_show_gives_what_the_model_saw(client, upload, digits, model):
    picture = on_paper(digits[2][0])
    (answer,) = client.post("/predict?show=true", files=upload(picture)).json()["predictions"]
    assert np.array_equal(seen(answer), glyphlab.prepare(Image.fromarray(picture), model))


@pytest.mark.parametrize(
    ("form", "count"),
    [
        (lambda x: {"images": x.reshape(28, -1).tolist()}, 28),
        (lambda x: {"images": x.tolist()}, 28),
        (lambda x: {"images": (x / 255).tolist()}, 28),
        (lambda x: {"images": (255 - x[:3]).tolist()}, 3),
        (lambda x: {"images": (x / 16).tolist(), "pixel_range": [0, 255 / 16]}, 28),
        (lambda x: {"images": x[:2].repeat(2, 1).repeat(2, 2).tolist()}, 2),
        (lambda x: x.reshape(28, -1).tolist(), 28),
        (lambda x: x[0].tolist(), 1),
        (lambda x: x[0].ravel().tolist(), 1),
    ],
)
def test_pixels_as_json(client, digits, model, form, count):
    answers = client.post("/predict", json=form(digits[2][:28])).json()["predictions"]
    assert [answer["label"] for answer in answers] == model.predict(digits[2][:count]).tolist()


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ('{"images": [', "Invalid JSON"),
        ("[" * 5000, "Invalid JSON"),
        (b"\xff\xfe", "Invalid JSON"),
        ("{}", "images: Field required"),
        ('{"images": [], "range": [0, 1]}', "range: Extra"),
        ('[{"a": {"b": {}}}]', "fields besides"),
        (r'{"\ud800": 1}', "Invalid JSON"),
        ('{"images": "mnist"}', "valid array"),
        ('["mnist"]', "images[0]"),
        ("[[0, null]]", "images[0][1]: Input should be a valid number"),
        ("[[NaN]]", "finite"),
        ("[]", "shape 0"),
        ("[[[]]]", "shape 1x1x0"),
        ("[[1, 2], [3]]", "differ in shape"),
        (json.dumps([[0] * 785]), "shape 1x785"),
        (json.dumps([[200] * 783 + [300]]), "is not a number from 0 to 255"),
        (json.dumps({"images": [0] * 784, "pixel_range": [1, 1]}), "two rising numbers"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_json_is_refused_with_the_reason(client, body, reason):
    response = client.post("/predict", content=body, headers=JSON)
    assert response.status_code == 422
    assert reason in response.json()["detail"]


def test_read_gives_the_reading_of_the_library(client, upload, digits, model):
    picture = on_paper(*digits[2][:3])
    expected = model.read(picture, 3)
    (found,) = client.post("/read?guesses=3&show=true", files=upload(picture)).json()["readings"]
    assert found["text"] == expected.text == "".join(map(str, digits[3][:3]))
    assert found["size"] == list(picture.shape)
    assert [g["text"] for g in found["other_guesses"]] == [g.text for g in expected.guesses[1:]]
    for symbol, own in zip(found["symbols"], expected.symbols, strict=True):
        assert (symbol["label"], tuple(symbol["box"])) == (own.label, own.box)
        assert model.predict(seen(symbol)[None]) == own.label  # It can be a correction.
    (line,) = found["lines"]
    assert (line["text"], model.read(seen(line)).text) == (expected.text,) * 2


@pytest.mark.parametrize(
    ("query", "reason"),
    [("guesses=0", "guesses"), ("gueses=2", "gueses"), ("cells=2&length=2", "neither")],
)
def test_bad_options_are_named(client, upload, digits, query, reason):
    response = client.post(f"/read?{query}", files=upload(digits[2][0]))
    assert response.status_code == 422
    assert reason in response.json()["detail"]


@pytest.mark.parametrize("path", ["/predict", "/read"])
class TestBothRoutes:
    def test_a_bad_picture_is_named(self, client, upload, digits, path):
        cut = upload(digits[2][0])[0][1][1][:70]
        for content, reason in ((b"", "not a picture"), (b"<svg/>", "not a"), (cut, "cut short")):
            response = client.post(path, files=upload(digits[2][0], content))
            assert response.status_code == 422
            assert "1.png" in response.json()["detail"]
            assert reason in response.json()["detail"]

    @pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 1), (28, 28), (300, 300)])
    def test_an_empty_picture_is_blank(self, client, upload, path, shape):
        ((answer,),) = (
            client.post(path, files=upload(np.full(shape, 255, np.uint8))).json().values()
        )
        assert answer["status"] == "blank"

    def test_a_bad_form_says_what_to_send(self, client, path):
        broken = {"content-type": "multipart/form-data; boundary=x"}
        for status, request in (
            (415, {}),
            (415, {"data": {"files": "seven.png"}}),
            (422, {"files": {"file": ("a.png", b"")}}),
            (422, {"files": {"files": (None, b"seven.png")}}),
            (400, {"content": b"no form", "headers": broken}),
        ):
            response = client.post(path, **request)
            assert response.status_code == status
            assert "curl -F files=@" in response.json()["detail"]

    def test_the_number_of_pictures_is_limited(self, client, upload, path):
        files = upload(np.zeros((2, 2), np.uint8)) * uploads.LIMITS["pictures"]
        assert client.post(path, files=files).status_code == 200
        response = client.post(path, files=files + files[:1])
        assert response.status_code == 413
        assert "100 pictures" in response.json()["detail"]

    def test_pixels_are_limited_in_each_and_in_all(self, client, upload, path, monkeypatch):
        assert client.post(path, files=upload(b"P5 10000 10000 255 ")).status_code == 413
        monkeypatch.setitem(uploads.LIMITS, "pixels in pictures", 1000)
        files = upload(np.zeros((20, 25), np.uint8))
        assert [client.post(path, files=files * n).status_code for n in (2, 3)] == [200, 413]


def test_json_is_limited(client):
    assert client.post("/predict", json=[[0] * 784] * 1000).status_code == 200
    for rows, limit in (([[0] * 784] * 1001, "1,000 images"), ([0] * 1_000_001, "000 values")):
        response = client.post("/predict", json=rows)
        assert response.status_code == 413
        assert limit in response.json()["detail"]


def test_the_limit_on_values_counts_only_values(client, monkeypatch):
    monkeypatch.setitem(uploads.LIMITS, "values in JSON", 2 * 784)
    grids = np.zeros((2, 28, 28), int).tolist()
    for body in (grids, {"images": grids, "pixel_range": [0, 16]}):
        assert client.post("/predict", json=body).status_code == 200
    for body in ([0] * (2 * 784 + 1), [[[[[]]]]] * 784):
        assert client.post("/predict", json=body).status_code == 413


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "TIFF", "BMP", "WEBP", "PPM"])
def test_damaged_pictures_never_break_the_server(client, upload, digits, kind):
    file, exif, rng = io.BytesIO(), Image.Exif(), np.random.default_rng(0)
    exif.update({274: 6, 271: "maker", 282: 72.0})
    Image.fromarray(digits[2][0]).save(file, kind, exif=exif)
    statuses = set()
    for _ in range(30):
        content = np.frombuffer(file.getvalue(), np.uint8).copy()
        content[rng.integers(min(len(content), 150), size=2)] = rng.integers(256, size=2)
        statuses.add(client.post("/predict", files=upload(content.tobytes())).status_code)
    assert statuses <= {200, 413, 422}


def test_the_model_and_the_api_are_described(client):
    assert client.get("/health").json() == {"status": "ok"}
    model = client.get("/model").json()
    assert model["classes"] == [{"label": digit, "name": str(digit)} for digit in range(10)]
    assert (model["image_size"], model["corrections"]) == ([28, 28], None)
    assert model["limits"]["bytes"] == 32_000_000
    paths = client.get("/openapi.json").json()["paths"]
    bodies = paths["/predict"]["post"]["requestBody"]["content"]
    assert bodies["multipart/form-data"]["schema"]["required"] == ["files"]
    assert bodies["application/json"]["schema"]["required"] == ["images"]
    assert "guesses" in [parameter["name"] for parameter in paths["/read"]["post"]["parameters"]]


def test_a_colour_model(connect, hue_run, discs, upload):
    client, (x, y) = connect(hue_run.model, collect="kept"), discs(2, seed=1)
    assert client.get("/model").json()["colour"] is True
    for request in (
        {"files": upload(*x)},
        {"json": {"images": x.tolist()}},
        {"json": x.reshape(2, -1).tolist()},
    ):
        found = client.post("/predict?show=true", **request).json()["predictions"]
        assert [one["label"] for one in found] == y.tolist()
    assert len(client.post("/predict", json=x[0].tolist()).json()["predictions"]) == 1
    read = client.post("/read?show=true", files=upload(np.hstack(x))).json()
    assert read["readings"][0]["text"] == "red blue"
    saved = client.post(
        "/corrections", files=upload(x[0]), data={"label": "red", "prepared": "true"}
    )
    assert (np.asarray(Image.open(f"kept/{saved.json()['file']}")) == x[0]).all()
