"""Ids keep their answers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import glyphlab


@pytest.mark.parametrize("first", [0, 1, 501])
def test_a_sample_sorted_as_text(digits, first):
    ids = sorted(map(str, range(first, first + 20)), reverse=first > 1)
    Path("sample.csv").write_text("ImageId,Label\n" + "".join(f"{at},0\n" for at in ids))
    answers = glyphlab.predict("digits", digits[2][::50][:20], like="sample.csv", verbose=False)
    assert len(set(answers.labels)) > 5
    assert answers.to_csv().split()[1:] == [f"{i},{answers.labels[int(i) - first]}" for i in ids]


@pytest.mark.parametrize("header", [["id", "label"], ["ImageId", "Label"]])
def test_the_header_is_spelled_as_the_ids_are(digits, header):
    frame = pd.DataFrame(digits[2][:3].reshape(3, -1)).add_prefix("pixel")
    frame[header] = np.array([[5, 0], [6, 0], [7, 0]])
    assert glyphlab.predict("digits", frame, verbose=False).to_csv().split()[0] == ",".join(header)
