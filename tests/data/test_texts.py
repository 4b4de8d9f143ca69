"""The texts of pictures of rows, in each form that people keep them."""

import json
from pathlib import Path

import pytest

from glyphlab.data.labels.texts import texts_of
from glyphlab.data.picture_inputs import gather

TEXTS = {"a": "", "b": "007", "c": "1.50", "d": '"1,000" x', "e": "数"}


def write(files):
    for name, content in files.items():
        Path("d", name).parent.mkdir(parents=True, exist_ok=True)
        Path("d", name).write_text(content, "utf-8")


def lines(form, write_text=str):
    return "".join(form.format(name, write_text(text)) + "\n" for name, text in TEXTS.items())


def in_quotes(text):
    return '"' + text.replace('"', '""') + '"'


FORMS = {
    "labels.csv": {"labels.csv": "file,label\n" + lines("{}.png,{}", in_quotes)},
    "no header": {"labels.csv": lines("images/{}.png,{}", in_quotes)},
    "metadata.csv": {"metadata.csv": "file_name,text\n" + lines("images/{}.png,{}", in_quotes)},
    "jsonl": {"metadata.jsonl": lines('{{"file_name": "images/{}.png", "text": {}}}', json.dumps)},
    "PaddleOCR": {"rec_gt.txt": lines("train_data/images/{}.png\t{}"), "about.txt": "Hello"},
    "kraken": {f"images/{name}.gt.txt": f"{text}\n" for name, text in TEXTS.items()},
}


@pytest.mark.parametrize("form", FORMS)
def test_texts_stay_as_written(form):
    write({f"images/{name}.png": "never opened" for name in "abcdef"} | FORMS[form])
    found = texts_of(gather("d"))
    assert found.texts == [*TEXTS.values(), None]
    assert found.source.endswith(".gt.txt files" if form == "kraken" else next(iter(FORMS[form])))
    if form != "kraken":
        assert texts_of(gather("d"), found.source).texts == found.texts


def test_names_count_only_when_asked_for():
    write({"007.png": "", "1.50_b.png": ""})
    assert texts_of(gather("d")).texts == [None, None]
    assert texts_of(gather("d"), "names").texts == ["1.50", "007"]


def test_numbers_and_nulls_in_json():
    rows = '{"file_name": "a.png", "text": 1.50}\n{"file_name": "b.png", "text": null}'
    write({"a.png": "", "b.png": "", "metadata.jsonl": rows})
    assert texts_of(gather("d")).texts == ["1.50", None]


def test_parts_have_their_own_lists_and_columns():
    write({"train/a.png": "", "train/b.png": "", "val/a.png": ""})
    write(
        {"train/labels.csv": "file,text,meter\na.png,1,x\nb.png,2,y", "val/labels.csv": "a.png,3"}
    )
    found = texts_of(gather("d"))
    assert (found.texts, found.parts()) == (["1", "2", "3"], ([0, 1], [2]))
    assert found.columns["meter"].tolist() == ["x", "y", ""]


def test_paddles_lists_name_the_parts():
    write({"a.png": "", "b.png": "", "gt_train.txt": "b.png\t1\n", "gt_test.txt": "a.png\t2\n"})
    write({"all.txt": "a.png\t2\nb.png\t1\n", "gt_old_train.txt": "z.png\t3\n", "log.jsonl": "{"})
    found = texts_of(gather("d"))
    assert (found.texts, found.parts()) == (["2", "1"], ([1], [0]))
