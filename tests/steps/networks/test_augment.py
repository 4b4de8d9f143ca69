import pytest

from glyphlab.steps.networks.plan import Augmentation

torch = pytest.importorskip("torch")

from glyphlab.steps.networks.augment import Augmenter, restroke  # noqa: E402


def changed(image, plain, strength, copies=300):
    augment = Augmenter(image.shape, plain, torch.Generator().manual_seed(0))
    return augment(image.flatten().repeat(copies, 1), strength).view(-1, *image.shape)


@pytest.mark.parametrize("plain", [True, False])
def test_strength_zero_changes_nothing(plain):
    image = torch.rand(12, 31, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(changed(image, plain, 0.0, 1)[0], image, atol=1e-4, rtol=0)


@pytest.mark.parametrize("shape", [(28, 28), (28, 200), (64, 20)])
def test_a_mark_moves_but_stays_in_its_quarter(shape):
    height, width = shape
    image = torch.zeros(shape)
    image[height // 4 : height // 4 + 3, width // 4 : width // 4 + 3] = 1
    peaks = changed(image, True, 1.0).flatten(1).max(1)
    assert peaks.values.min() > 0.4
    assert (peaks.indices // width).max() < height / 2
    assert (peaks.indices % width).max() < width / 2
    assert len(peaks.indices.unique()) > 20


def test_a_photograph_gets_no_frame_but_another_brightness():
    images = changed(torch.ones(16, 16), False, 1.0).flatten(1)
    assert images.std(1).max() < 1e-5
    assert images.mean(1).std() > 0.1


def test_strokes_thicken_and_thin():
    line = torch.tensor([0.0, 0, 1, 1, 1, 0, 0]).repeat(2, 1, 4, 1)
    thick, thin = restroke(line, torch.tensor([0.5, -1.0]).view(2, 1, 1, 1))[:, 0, 0].tolist()
    assert thick == [0, 0.5, 1, 1, 1, 0.5, 0]
    assert thin == [0, 0, 0, 1, 0, 0, 0]


def test_strength_rises_with_the_length_of_training():
    strengths = map(Augmentation(0.8, True, full_after=5).strength_for, [0.5, 1, 2, 5, 50])
    assert list(strengths) == [0, 0, 0.4, 0.8, 0.8]
    assert Augmentation(0.8, True).strength_for(0.5) == 0.8
