import io
import itertools
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from PIL import Image

import glyphlab
from glyphlab import GlyphlabError, plots
from glyphlab.report import anatomy
from glyphlab.validation.answers import Answers

pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing")

TRIALS = [
    {"parameters": {"knn.k": k, "$x^$": kind}, "accuracy": accuracy}
    for k, kind, accuracy in ((5, "$x^$", 0.9), (1, "b", 0.7), (5, "b", 0.95))
] + [{"parameters": {"knn.k": 9}, "error": "failed"}]
BOARD = [{"recipe": "$x^$", "accuracy": 0.9, "accuracy_interval": [0.8, 0.95], "fit_seconds": 0}]
EPOCHS = [
    {"epoch": 1, "loss": 2, "validation_loss": 3},
    {"epoch": 2, "loss": 1, "validation_loss": 4},
]


def drawn(plot, *arguments, **options):
    ax = Figure().add_subplot()
    assert plot(*arguments, ax=ax, **options) is ax
    ax.figure.savefig(io.BytesIO(), format="svg")  # This is where $x^$ would fail as a formula.
    return ax


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("name", sorted(set(plots.__all__) - {"network"}))
def test_each_plot_draws_odd_labels_on_the_axes_that_it_is_given(name, odd_run):
    run = odd_run
    arguments = {
        ("samples", "class_means", "class_shares", "pixel_variance"): (run.data,),
        ("examples", "roc", "precision_recall", "thresholds"): (run.test, "$x^$"),
        ("leaderboard", "accuracy_against_time"): (BOARD,),
        ("transforms",): (run.estimator, run.data),
        ("predictions",): (run.model, run.unlabelled),
        ("pixel_importance",): (run.estimator,),
        ("history",): (EPOCHS,),
        ("score_against",): (TRIALS, "$x^$"),
    }
    given = next((value for names, value in arguments.items() if name in names), (run.test,))
    assert drawn(getattr(plots, name), *given).has_data()


def test_without_axes_a_plot_makes_its_own():
    ax = plots.confusion_matrix([[1, 0], [0, 1]])
    assert ax is pyplot.gca()
    pyplot.close()


def test_the_matrix_has_true_classes_down_and_a_blank_diagonal_for_rates():
    def cells(plot):
        return {
            text.get_position(): text.get_text() for text in drawn(plot, [[3, 1], [0, 9]]).texts
        }

    assert cells(plots.confusion_matrix) == {(0, 0): "3", (1, 0): "1", (1, 1): "9"}
    assert cells(plots.error_rates) == {(1, 0): "25"}


def test_of_many_classes_the_most_confused_can_be_kept():
    matrix = 9 * np.eye(100, dtype=int)
    matrix[80, 7], matrix[3, 55], matrix[1, 2] = 5, 4, 1
    ax = drawn(plots.confusion_matrix, matrix, most=4)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["3", "7", "55", "80"]


def test_several_models_share_one_roc_plot():
    truth = [0, 0, 1, 1]
    models = {"_good": [1, 2, 3, 4], "$x^$": [1, 3, 2, 4]}
    ax = drawn(plots.roc, {name: glyphlab.threshold_curves(truth, s) for name, s in models.items()})
    assert legend(ax) == ["_good: area 1.0000", "$x^$: area 0.7500", "guessing"]


def test_the_score_against_k_follows_the_best_trials():
    line = drawn(plots.score_against, TRIALS, "knn.k").lines[0]
    assert line.get_xydata().tolist() == [[1, 0.7], [5, 0.95]]
    with pytest.raises(GlyphlabError, match=r"Those tuned are: knn\.k"):
        plots.score_against(TRIALS, "k")


@pytest.mark.parametrize("values", [[0, 1e-5, 1e-4, 1e-3, 0.1], [0, *np.logspace(-6, 0, 12)]])
def test_tuned_values_from_0_do_not_pile_up_and_the_winner_is_marked(values):
    trials = [{"parameters": {"a": v}, "accuracy": 0.9 - abs(v - values[2])} for v in values]
    ax = drawn(plots.score_against, trials, "a")
    places = ax.transData.transform(ax.lines[0].get_xydata())
    assert np.diff(places[:, 0]).min() > ax.bbox.width / 20
    assert ax.get_xticklabels()[0].get_text() == "0"
    assert legend(ax) == [f"winner: {values[2]:g}"]
    assert ax.collections[-1].get_offsets().tolist() == [ax.lines[0].get_xydata()[2].tolist()]


def test_the_winner_among_names_is_marked():
    ticks = drawn(plots.score_against, TRIALS, "$x^$").get_yticklabels()
    assert [tick.get_text() for tick in ticks] == ["$x^$", "b (winner)"]


def test_each_of_many_long_names_is_shown_and_unlike_the_rest():
    parts = itertools.product("ab", "cdefg", "hijkl", "mn")
    names = [f"Speed limit {a}, in the dusk {b}, seen from {c} and {d} too" for a, b, c, d in parts]
    ax = plots.confusion_matrix(glyphlab.confusion_statistics(np.eye(100), names))
    pyplot.close()
    for ticks in (ax.get_xticklabels(), ax.get_yticklabels()):
        assert len({tick.get_text() for tick in ticks}) == 100
        assert ticks[0].get_fontsize() >= 7
    assert drawn(plots.error_rates, np.eye(201)).get_xlabel() == "Predicted (one in 2 is named)"


@pytest.mark.parametrize("name", ["samples", "class_means", "pixel_variance"])
def test_colour_images_are_drawn(name):
    images = np.random.default_rng(0).integers(0, 256, (4, 6, 8, 3), np.uint8)
    shown = drawn(getattr(plots, name), (images, [0, 1, 0, 1])).images[0].get_array()
    assert shown.shape == ((6, 8) if name == "pixel_variance" else (6, 8, 3))


def test_history_has_a_line_for_training_and_one_for_validation():
    ax = drawn(plots.history, EPOCHS)
    assert legend(ax) == ["training", "validation"]
    assert [line.get_ydata().tolist() for line in ax.lines] == [[2, 1], [3, 4]]


def test_a_network_is_drawn_with_its_strongest_units(digits):
    pytest.importorskip("torch")
    from glyphlab.steps.networks.mlp import MLP

    ax = drawn(plots.network, MLP(hidden=(2,), epochs=1).fit(digits[0][:100], digits[1][:100]))
    names = [label.get_text() for label in ax.get_xticklabels()]
    assert names == ["12 of 784\ninputs", "2\nhidden", "10\noutputs"]
    links = [len(own.get_segments()) for own in ax.collections[:4]]  # By layer, then by sign.
    assert (sum(links[:2]), sum(links[2:])) == (24, 20)


@pytest.mark.parametrize(
    "recipe", ["forest", "nzv | standardize | forest", "augment(nzv | forest, contrast=1)"]
)
def test_importance_lands_on_the_pixel_that_matters(recipe):
    images = np.random.default_rng(0).integers(0, 256, (200, 4, 5), np.uint8)
    images[:, 0] = 0
    estimator = glyphlab.make(recipe).fit(images, images[:, 2, 3] > 127)
    values = anatomy.pixel_importance(estimator)
    assert np.unravel_index(values.argmax(), values.shape) == (2, 3)
    assert not values[0].any()


def test_what_cannot_be_drawn_is_explained(odd_run):
    data = odd_run.data
    with pytest.raises(GlyphlabError, match="whose features are pixels"):
        plots.pixel_importance(glyphlab.make("pca(4) | forest(2)").fit(data.images, data.labels))
    with pytest.raises(GlyphlabError, match="dense layers"):
        plots.network(odd_run.estimator)
    with pytest.raises(GlyphlabError, match="There is no class 7"):
        plots.examples(odd_run.test, 7)
    with pytest.raises(GlyphlabError, match="no labels"):
        plots.class_means(data.images)
    with pytest.raises(GlyphlabError, match="No epoch has"):
        plots.history([])


@pytest.mark.parametrize(
    "name",
    [
        *("confusion_matrix", "error_rates", "confused_pairs", "confident_mistakes"),
        *("suspect_labels", "reliability", "coverage", "examples", "roc", "thresholds"),
    ],
)
def test_the_test_answers_of_a_run_without_any_are_explained(name):
    with pytest.raises(GlyphlabError, match="validation or test answers"):
        getattr(plots, name)(None, *[5] * (name == "examples"), ax=Figure().add_subplot())


def one_mistake(label, answer):
    data = glyphlab.Dataset(np.zeros((1, 4, 4), np.uint8), np.array([label]))
    first = np.array([0])
    return Answers(data, first, np.array([label, answer]), np.array([[0.2, 0.8]]), first, first)


def test_long_captions_and_titles_keep_both_names():
    (caption,) = drawn(plots.confident_mistakes, one_mistake("Pullover", "T-shirt/top")).texts
    assert caption.get_text() == "Pullover\n→ T-shirt/top\n80%\nthe array, image 1"
    title = drawn(plots.confused_pairs, one_mistake("a" * 50, "b" * 50)).texts[0].get_text()
    assert title == f"“{'a' * 15}…{'a' * 14}” taken for “{'b' * 15}…{'b' * 14}”: 1 image"


def test_long_names_that_differ_in_the_middle_are_told_apart():
    names = [f"Latin capital letter {letter} with grave" for letter in "AE"]
    ticks = drawn(plots.confusion_matrix, one_mistake(*names)).get_yticklabels()
    assert [tick.get_text() for tick in ticks] == [
        "Latin ca…r A with grave",
        "Latin ca…r E with grave",
    ]


@pytest.mark.parametrize("inches", [2, 5])
def test_the_numbers_of_a_matrix_stay_in_their_cells(inches):
    ax = Figure((inches, inches)).add_subplot()
    plots.confusion_matrix(np.full((10, 10), 12345), ax=ax).figure.draw_without_rendering()
    widths = [text.get_window_extent().width / (ax.bbox.width / 10) for text in ax.texts]
    assert 0.7 < min(widths) <= max(widths) < 1.05


def test_predictions_show_pictures_as_the_model_sees_them(digits):
    x, y, x_test, _ = digits
    model = glyphlab.train((255 - x[:100], y[:100]), "knn", verbose=False).model
    Path("own").mkdir()
    Image.fromarray(255 - x_test[0]).resize((90, 90)).save("own/7.png")
    (shown,) = drawn(plots.predictions, model, "own").images
    assert np.array_equal(shown.get_array(), glyphlab.prepare("own/7.png", model))
