import numpy as np

import glyphlab
from glyphlab.validation.answers import Answers


def four_answers():
    data = glyphlab.Dataset(np.zeros((9, 2, 2), np.uint8), ids=np.array(list("abcdefghi")))
    probabilities = np.array([[0.4, 0.6], [0.9, 0.1], [0.99, 0.01], [0.8, 0.2]])
    rows, classes = np.array([8, 1, 4, 2]), np.array(["=1+1", "b"])
    return Answers(data, rows, classes, probabilities, np.array([0, 0, 1, -1]), np.arange(4))


def test_the_csv_ranks_disputed_labels_and_names_their_images():
    assert glyphlab.suspect_labels(four_answers()).to_csv().splitlines() == [
        "image,id,label,suggested,label_probability,suggested_probability,origin",
        "5,e,b,'=1+1,0.01,0.99," + '"the array, image 5"',
        "9,i,'=1+1,b,0.4,0.6," + '"the array, image 9"',
    ]


def test_unknown_labels_get_a_row_of_their_own():
    found = glyphlab.confusion_statistics(four_answers())
    assert found.matrix.tolist() == [[1, 1, 0], [1, 0, 0], [1, 0, 0]]
    assert found.labels == ["=1+1", "b", "(other labels)"]


def test_flipped_labels_come_first(digits):
    images, labels = digits[0][:2000], digits[1][:2000].copy()
    flipped = np.arange(0, 2000, 50)
    labels[flipped] = (labels[flipped] + 1 + flipped // 50 % 9) % 10
    run = glyphlab.train(
        (images, labels), "gradients | pca(60) | svm", check_labels=True, verbose=False
    )
    assert run["suspect_labels"]["checked"] == 2000
    assert np.isin(glyphlab.suspect_labels(run.validation).rows[:40], flipped).mean() >= 0.85
