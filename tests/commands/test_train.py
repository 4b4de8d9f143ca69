import json
from pathlib import Path

import numpy as np
import pytest

import glyphlab
from glyphlab.steps.classifiers.knn import KNN
from glyphlab.training import groups as choosing
from glyphlab.validation.grouping import Grouping


def train(data, recipe="knn(1)", **options):
    return glyphlab.train(data, recipe, verbose=False, **options)


def test_large_sets_get_a_hold_out_and_the_model_sees_everything(digits):
    run = train(digits[:2])
    assert (run["validation"]["method"], run["validation"]["images"]) == ("hold-out", 1000)
    assert 0.9 < run["validation"]["accuracy"] < 0.97
    np.testing.assert_array_equal(run.model.predict(digits[0]), digits[1])


def test_near_copies_do_not_flatter_the_estimate(digits):
    noise = np.random.default_rng(0).integers(0, 6, (1500, 28, 28), np.uint8)
    data = np.tile(digits[0][:150] // 2, (10, 1, 1)) + noise, np.tile(digits[1][:150], 10)
    honest, random = (train(data, groups=groups)["validation"] for groups in (None, "none"))
    assert honest["groups"] == 150 and honest["accuracy"] < 0.87
    assert np.ptp(honest["accuracy_interval"]) > 0.1
    assert random["accuracy"] == 1


def test_the_estimate_on_hands_is_near_the_test_score(full_data):
    folder = full_data("sign-mnist")
    run = train(folder / "train.npz", test=folder / "test.npz")
    assert abs(run["validation"]["accuracy"] - run["test"]["accuracy"]) < 0.06


@pytest.mark.parametrize("form", ["name", "file", "sequence"])
def test_own_groups(digits, form):
    writers = np.arange(200) // 20
    np.savez("data.npz", images=digits[0][:200], labels=digits[1][:200], writers=writers)
    Path("writers.txt").write_text("\n".join(f"w{w}" for w in writers))
    groups = {"name": "writers", "file": "writers.txt", "sequence": writers}[form]
    assert train("data.npz", groups=groups)["validation"]["groups"] == 10


def test_probabilities_are_calibrated(digits):
    x, y, x_test, y_test = digits
    model = train((x[:2000], y[:2000]), "sgd").model
    assert model.predict_proba(x_test).max(axis=1).mean() == pytest.approx(
        np.mean(model.predict(x_test) == y_test), abs=0.04
    )


@pytest.mark.parametrize("labels", [[-5, 9, 300], ["007", "七", "a,b"]])
def test_the_users_own_labels_come_back(digits, labels):
    y = np.array(labels)[digits[1][:60] % 3]
    run = train((digits[0][:60], y), out="run", report=False)
    np.testing.assert_array_equal(glyphlab.load_model("run").predict(digits[0][:60]), y)
    assert run["classes"] == sorted(labels)


def test_a_class_with_one_image_is_learned_but_not_scored(digits):
    y = np.append(digits[1][:100], 77)
    run = train((digits[0][:101], y), "quick")
    assert run["validation"]["images"] == 100
    (found,) = (one for one in run["findings"] if one["kind"] == "small-classes")
    assert "not scored" in found["text"] and "77" in found["text"]
    assert found["examples"] == [[{"origin": "the array, image 101", "label": "77", "remark": ""}]]
    assert run.model.predict(digits[0][100]).tolist() == [77]


def test_one_image_of_each_class(digits):
    run = train((digits[0][:3], digits[1][:3]), "quick", out="run")
    assert run["validation"]["accuracy"] is None
    np.testing.assert_array_equal(run.model.predict(digits[0][:3]), digits[1][:3])


def test_images_that_were_trained_on_are_left_out_of_the_score(digits):
    x, y = digits[0][:300], digits[1][:300]
    run = train((x[:200], y[:200]), test=(x[150:], y[150:]), predict=x[190:])
    assert run["test"]["images"] == 100
    assert run["test"]["accuracy"] == np.mean(run.model.predict(x[200:]) == y[200:])
    assert run["test"]["seen_in_training"] == {"images": 50, "accuracy": 1.0}
    assert run["predictions"] == {"images": 110, "seen_in_training": 10}
    assert glyphlab.evaluate(run.model, (x[:200], y[:200]))["test"]["accuracy"] is None


@pytest.mark.parametrize("labelled", [True, False])
def test_a_second_split_is_scored_or_predicted(digits, labelled):
    arrays = {"x_train": digits[0][:100], "y_train": digits[1][:100], "x_test": digits[2][:30]}
    np.savez("both.npz", **arrays, **({"y_test": digits[3][:30]} if labelled else {}))
    run = train("both.npz")
    assert run["data"]["images"] == 100
    assert run["test" if labelled else "predictions"]["images"] == 30


def test_labels_that_the_model_lacks(digits):
    model = train((digits[0][:100], digits[1][:100])).model
    y = model.predict(digits[2][:10]).astype(str)
    y[:2] = "?"
    assert glyphlab.evaluate(model, (digits[2][:10], y))["test"]["accuracy"] == 0.8
    with pytest.raises(glyphlab.GlyphlabError, match="are not those that the model learns"):
        glyphlab.evaluate(model, (digits[2][:2], ["a", "b"]))


def test_one_class_against_the_rest(digits):
    run = train((digits[0][:500], digits[1][:500]), positive=5)
    assert run["classes"] == ["5", "not 5"]
    right = (run.model.predict(digits[2]) == "5") == (digits[3] == 5)
    assert glyphlab.evaluate(run.model, digits[2:])["test"]["accuracy"] == right.mean()


def test_ids_a_sample_submission_and_display_names(digits):
    model = train((digits[0][:3], [0, 1, 3]), class_names="letters").model
    header = "key," + ",".join(f"pixel{i}" for i in range(784))
    table = np.column_stack([[30, 10, 20], digits[0][:3].reshape(3, -1)])
    np.savetxt("test.csv", table, "%d", ",", header=header.replace("key", "id"), comments="")
    Path("sample.csv").write_text("Id,Letter\n10,0\n20,0\n30,0\n")
    assert glyphlab.predict(model, "test.csv").to_csv() == "id,label\n30,0\n10,1\n20,3\n"
    answers = glyphlab.predict(model, "test.csv", like="sample.csv", names=True)
    assert answers.to_csv() == "Id,Letter\n10,B\n20,D\n30,A\n"
    Path("sample.csv").write_text("Id,Letter\n10,0\n20,0\n31,0\n")
    with pytest.raises(glyphlab.GlyphlabError, match="no image with the id '31'"):
        glyphlab.predict(model, "test.csv", like="sample.csv")


def test_a_class_of_mostly_identical_blanks(digits):
    blanks = np.zeros((200, 28, 28), np.uint8)
    blanks[0, 5, 5] = 90
    run = train((np.concatenate([digits[0][:200], blanks]), np.append(digits[1][:200], [10] * 200)))
    assert run["validation"]["images"] == 201 and run["validation"]["accuracy"] > 0.7


def test_near_copies_among_the_test_images_are_scored_apart(digits):
    x, y = digits[0][:200].copy(), digits[1][:200]
    x[:100, 0, 0] = 1
    run = train((digits[0][:100], y[:100]), test=(x, y))
    rest = np.mean(run.model.predict(x[100:]) == y[100:])
    assert run["test"]["near_copies"] == {"images": 100, "accuracy_without": rest}
    assert "Near-copies of training images: 100 test images" in str(run)


def test_a_numpy_seed(digits):
    assert train((digits[0][:50], digits[1][:50]), seed=np.int64(2)).model.manifest["seed"] == 2


@pytest.mark.parametrize("recipe", ["forest(20)", "knn(3)"])
def test_vote_shares_are_calibrated_too(digits, recipe):
    x, y = digits[0], digits[1].copy()
    y[::12] = np.roll(y[::12], 1)  # Wrong labels get no votes, which makes one factor timid.
    run = train((x[:2900], y[:2900]), recipe, test=(x[2900:], y[2900:]))
    assert run["test"]["calibration_error"] < 0.08  # With one factor: 0.21 and 0.09.


def test_labels_that_look_like_formulas_read_back(digits):
    run = train((digits[0][:3], ["=a", "@b", "+"]), predict=digits[0][:3], out="run", report=False)
    assert "1,'=a" in Path("run/predictions.csv").read_text()
    read_back = glyphlab.load_data(digits[0][:3], labels="run/predictions.csv")
    assert read_back.labels.tolist() == run.predictions.labels.tolist() == ["=a", "@b", "+"]


def test_a_bad_label_does_not_cost_an_image_its_prediction(kaggle):
    lines = Path("labelled.csv").read_text().splitlines()
    Path("labelled.csv").write_text("\n".join([*lines[:-1], lines[-1][1:]]))
    assert len(train("train.csv", predict="labelled.csv").predictions) == 100


def test_a_small_last_shard_is_no_small_source(digits):
    Path("shards").mkdir()
    for number, rows in enumerate((slice(400), slice(400, 405))):
        np.savez(f"shards/train-{number}.npz", images=digits[0][rows], labels=digits[1][rows])
    run = train("shards")
    assert run["data"]["images"] == 405 and not any("copies" in note for note in run["notes"])


def test_the_estimator_answers_with_the_users_labels(digits):
    labels = np.array(list("ABCDEFGHIK"))[digits[1][:200]]
    for recipe in ("knn(1)", "pca(20) | knn(1)"):
        run = glyphlab.train((digits[0][:200], labels), recipe, verbose=False)
        assert run.estimator.predict(digits[0][:200]).tolist() == labels.tolist()
        run.report()
        assert run["training"]["accuracy"] == 1


@pytest.mark.filterwarnings("error")
def test_two_images_a_class_are_not_scored_against_fuller_classes():
    rng = np.random.default_rng(0)
    looks, y = rng.uniform(60, 200, (60, 8, 8)), np.arange(120) % 60
    x = (looks[y] + rng.normal(0, 25, (120, 8, 8))).clip(0, 255).astype(np.uint8)
    found = glyphlab.train((x, y), "svm", verbose=False)["validation"]
    assert found["method"] == "2-fold cross-validation" and found["accuracy"] > 0.95


def test_a_run_knows_its_keys_and_a_second_array_is_no_recipe(digits):
    x, y = digits[0][:60], digits[1][:60]
    run = glyphlab.train((x, y), "knn", verbose=False)
    assert "validation" in run and "test" not in run and list(run) == list(run.result)
    with pytest.raises(glyphlab.GlyphlabError, match=r"one argument, as \(X, y\)"):
        glyphlab.train(x, y)
    with pytest.raises(glyphlab.GlyphlabError, match="Did you mean seed"):
        glyphlab.train((x, y), random_state=1)
    glyphlab.compare((x, y), ["knn"], out="run", report=False, verbose=False)
    with pytest.raises(glyphlab.GlyphlabError, match="Only train, tune and demo save a model"):
        glyphlab.load_model("run")


def test_an_interrupted_run_fits_only_what_is_left(digits, monkeypatch):
    data, fits, fit = (digits[0][:200], digits[1][:200]), [], KNN._fit

    def counted(self, examples):
        fits.append(len(examples.y))
        if len(fits) == 4:
            raise KeyboardInterrupt
        fit(self, examples)

    monkeypatch.setattr(KNN, "_fit", counted)
    with pytest.raises(KeyboardInterrupt):
        train(data, out="run", report=False)
    resumed = train(data, out="run", report=False)
    assert fits[4:] == [160, 160, 200]
    glyphlab.cache_info(clear=True)
    assert resumed["validation"] == train(data)["validation"]


def test_what_was_grouped_is_said_everywhere(kaggle, command, monkeypatch):
    reason = "Neighbours in the file are frames of one object."
    found = Grouping(np.arange(400) // 4, (reason,))
    monkeypatch.setattr(choosing, "find_groups", lambda *_: found)
    assert reason in command("train", "train.csv", "-m", "knn", "--out", "run")[2]
    data = json.loads(Path("run/result.json").read_text())["data"]
    assert (data["groups"], data["grouping"]) == (100, [reason])
    assert reason in Path("run/report.html").read_text("utf-8").partition("<section")[0]


@pytest.mark.parametrize("recipe", ["svm", "pca(20) | svm"])
@pytest.mark.parametrize(
    "scaled",
    [lambda x: x / 255, lambda x: x.reshape(-1, 784) / 127.5 - 1, lambda x: x // 128],
    ids=["0 to 1", "rows of -1 to 1", "two tones"],
)
def test_the_estimator_takes_the_scale_that_it_was_trained_from(digits, recipe, scaled):
    X, y = scaled(digits[0][:200]), digits[1][:200]
    run = train((X, y), recipe, report=False)
    answers = run.model.predict(X)
    assert run.estimator.score(X, y) == np.mean(answers == y) > 0.98
    np.testing.assert_array_equal(run.estimator.predict(run.data.images), answers)
    assert run.estimator.fit(X, y).score(X, y) > 0.98
