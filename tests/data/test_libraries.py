"""Other libraries' data sets, and a Dataset's own use from Python."""

import io
from types import SimpleNamespace

import numpy as np
import pyarrow
import pytest
from PIL import Image

from glyphlab import GlyphlabError, load_data


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


class Normalize(SimpleNamespace):
    def __call__(self, image):
        return (image - np.reshape(self.mean, (-1, 1, 1))) / np.reshape(self.std, (-1, 1, 1))


class Compose(SimpleNamespace):
    def __call__(self, image):
        for transform in self.transforms:
            image = transform(image)
        return image


def to_tensor(picture):
    return np.moveaxis(np.atleast_3d(picture), 2, 0).astype(np.float32) / 255


class Folder:
    """Has the attributes of torchvision's ImageFolder."""

    def __init__(self, images, *transforms, classes=("red", "blue")):
        self.images, self.classes, self.target_transform = images, list(classes), None
        self.samples = [(f"d/{at}.png", at % 2) for at in range(len(images))]
        self.transform = Compose(transforms=transforms)

    def __len__(self):
        return len(self.samples)

    def __getitem__(self, at):
        return self.transform(Image.fromarray(self.images[at])), self.samples[at][1]


STANDARD = to_tensor, Normalize(mean=[0.485, 0.456, 0.406], std=[0.229, 0.224, 0.225])


@pytest.mark.parametrize("transforms", [(), (to_tensor,), STANDARD])
def test_transforms_leave_the_pixels_as_they_were(discs, transforms):
    data = load_data(Folder(x := discs(8)[0], *transforms))
    np.testing.assert_array_equal(data.images, x)
    assert (data.labels.tolist(), data.class_names) == ([0, 1] * 4, {0: "red", 1: "blue"})
    assert data.origin(3) == "d/3.png"


def test_a_flattened_tensor_is_restored(torch, discs):
    loader = torch.utils.data.DataLoader(Folder(x := discs(8)[0], *STANDARD, np.ravel))
    data = load_data(loader, size=(3, *x.shape[1:3]))
    np.testing.assert_array_equal(data.images, x)


def test_noise_is_not_undone_as_if_it_normalised(discs):
    class AddGaussianNoise(SimpleNamespace):
        def __call__(self, image):
            return image + np.random.default_rng(0).normal(self.mean, self.std, image.shape)

    data = load_data(Folder(x := discs(8)[0], to_tensor, AddGaussianNoise(mean=0, std=1e-4)))
    np.testing.assert_array_equal(data.images, x)


def test_examples_of_several_sizes(discs):
    images = [discs(2, side)[0][side % 2] for side in (100, 131, 800, 201)]
    data = load_data(Folder(images, *STANDARD))
    assert data.images.shape == (4, 64, 64, 3)
    assert data.images[:, 32, 32].argmax(axis=1).tolist() == [0, 2, 0, 2]


def test_subsets_joins_and_loaders(torch, discs):
    sets, x = torch.utils.data, discs(10)[0]
    whole = sets.ConcatDataset([Folder(x[:4], to_tensor), Folder(x[4:], *STANDARD)])
    for source, places in (
        (sets.Subset(whole, [7, 0, 5]), [7, 0, 5]),
        (sets.DataLoader(whole, 3, shuffle=True, drop_last=True), range(10)),
        (sets.DataLoader(whole, 2, sampler=sets.SubsetRandomSampler([8, 1, 3])), [1, 3, 8]),
        (sets.DataLoader(whole, batch_sampler=[[9, 2], [4]]), [2, 4, 9]),
    ):
        data = load_data(source)
        np.testing.assert_array_equal(data.images, x[list(places)])
        assert [data.name_of(y) for y in data.labels] == [("red", "blue")[at % 2] for at in places]
    with pytest.raises(GlyphlabError, match=r"other \.classes"):
        load_data(sets.ConcatDataset([Folder(x), Folder(x, classes="ab")]))


def test_tensor_sets_and_streams(torch, digits):
    x, y = digits[0][:30], digits[1][:30]
    tensors = torch.tensor(x / 255), torch.tensor(y)

    class Stream(torch.utils.data.IterableDataset):
        def __iter__(self):
            return ({"pixel_values": a[None], "label": b} for a, b in zip(*tensors, strict=True))

    flat = torch.utils.data.TensorDataset(tensors[0].reshape(30, -1), tensors[1])
    for source in (flat, Stream(), list(zip(x, y, strict=True))):
        data = load_data(source)
        np.testing.assert_array_equal(data.images, x)
        assert data.labels.tolist() == y.tolist()
    assert load_data(torch.utils.data.TensorDataset(tensors[0])).labels is None
    with pytest.raises(GlyphlabError, match=r"TensorDataset, at \[0\].*--pixel-range"):
        load_data(torch.utils.data.TensorDataset(tensors[0] * 3 - 0.4, tensors[1]))


def test_one_tensor_in_colour(torch, hue_run, discs):
    image = torch.tensor(to_tensor(discs(2)[0][1]))
    assert hue_run.model.predict(image).tolist() == ["blue"]


class Hub:
    """Has the attributes of Hugging Face's Dataset."""

    def __init__(self, images, labels):
        self.shape, self.column_names = (len(labels), 2), ["image", "label"]
        self.features = {"image": None, "label": SimpleNamespace(names=["red", "blue"])}
        self.table = pyarrow.table({"image": list(map(self.stored, images)), "label": labels})

    def stored(self, image):
        if isinstance(image, str):
            return {"bytes": None, "path": image}
        Image.fromarray(image).save(file := io.BytesIO(), "PNG")
        return {"bytes": file.getvalue(), "path": None}

    def __len__(self):
        return len(self.table)

    def with_format(self, kind):
        return self.table


def test_hugging_face(discs, hue_run):
    x = discs(6)[0]
    Image.fromarray(x[1]).save("on-disk.png")
    splits = {"train": Hub([x[0], "on-disk.png", *x[2:4]], [0, 1, -1, 1])}
    data = load_data(splits | {"test": Hub(x[4:], [-1, -1])})
    np.testing.assert_array_equal(data.images, x[[0, 1, 3]])
    assert (data.labels.tolist(), data.class_names) == ([0, 1, 1], {0: "red", 1: "blue"})
    assert (len(data.test), data.test.labels) == (2, None)
    assert hue_run.model.predict(splits["train"]).tolist() == ["red", "blue"] * 2


def test_a_parquet_file_cannot_name_other_files(discs):
    from pyarrow import parquet

    Image.fromarray(discs(1)[0][0]).save("on-disk.png")
    parquet.write_table(Hub(["on-disk.png", discs(1)[0][0]], [0, 1]).table, "a.parquet")
    with pytest.raises(GlyphlabError, match="row 1 is not a picture"):
        load_data("a.parquet")


def test_a_dataset_is_indexed_and_shown(digits):
    x, y = digits[0][:200], digits[1][:200]
    data = load_data((x, y), class_names=["<b>", *"123456789"])
    assert repr(data) == "<Dataset of the array: 200 images of 28x28, 10 classes>"
    assert (data[-1][0] == x[-1]).all() and data[-1][1] == y[-1] and len(list(data)) == 200
    for at in (slice(5, 20, 3), y == 7, [4, 2], []):
        assert data[at].labels.tolist() == y[at].tolist()
    assert data[5:][0:1].origin(0) == "the array, image 6"
    with pytest.raises(TypeError, match=r"\.labels"):
        data["labels"]
    sheet = data._repr_html_()
    assert sheet.count("<tr>") == 10 and "&lt;b&gt;" in sheet and "<b>" not in sheet
    assert load_data(x[:3])._repr_html_().count("<img") == 3
    assert "<img" not in data[:0]._repr_html_()
