"""Labels as other tools hand them over."""

import csv
import io
import json
import shutil
from pathlib import Path

import pyarrow
import pytest
from PIL import Image
from pyarrow import parquet

from glyphlab import GlyphlabError, load_data
from glyphlab.data.labels.texts import texts_of
from glyphlab.data.picture_inputs import gather
from glyphlab.training.rows.choice import choose_rows
from glyphlab.training.rows.texts import list_rows

# The labels of each picture: one, none or several.
LABELS = {"a.png": ["007"], "my é (1).png": ["1.50"], "c.png": [], "d.png": ["y"]}
EXPECTED = {name: labels[0] for name, labels in LABELS.items() if labels}
UPLOADED = {"my é (1).png": "my_%C3%A9_1.png"}


def write(files, size=(6, 6)):
    """Into the folder d. A file without content is a picture."""
    for grey, (name, content) in enumerate(files.items(), 10):
        (path := Path("d", name)).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("L", size, grey).save(path, "PNG")
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def as_csv(records, **form):
    writer = csv.DictWriter(text := io.StringIO(), sorted({k for r in records for k in r}), **form)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def metadata(labels):
    return [{"file_name": name, "label": own, "writer": 3} for name, own in labels.items()]


def as_parquet(records):
    parquet.write_table(pyarrow.Table.from_pylist(records), content := io.BytesIO())
    return content.getvalue()


def one_hot(labels):
    classes = sorted({"Unlabeled", *sum(labels.values(), []), *"klmnopqrs"})  # noqa: RUF017
    rows = [
        [name, *(str(int(c in (own or ["Unlabeled"]))) for c in classes)]
        for name, own in labels.items()
    ]
    return "\n".join(map(", ".join, [["filename", *classes], *rows]))


def upload(name):
    return f"/data/upload/3/0a1b2c3d-{UPLOADED.get(name, name)}"


def annotation(values, kind="choices", field="digit", **more):
    value = {"text" if kind == "textarea" else kind: values}
    result = [{"from_name": field, "to_name": "image", "type": kind, "value": value}]
    return {"id": 1, "was_cancelled": False, "result": result if values else [], **more}


def task(address, *annotations):
    data = {"image": address, "label": "from an earlier round", "writer": 3}
    return {"annotations": annotations, "predictions": [annotation(["guess"])], "data": data}


def tasks(labels, kind="choices"):
    skipped = annotation(["skipped"], kind, was_cancelled=True)
    found = [task(upload(name), skipped, annotation(own, kind)) for name, own in labels.items()]
    return json.dumps([*found, task(upload("e.png"))])


def flat(labels, field="choice", cell=lambda value: value):
    common = {"annotation_id": 1, "annotator": "a@example.org", "lead_time": 1.5, "writer": 3}
    return [
        {"image": upload(name), "id": at, **common}
        | ({field: own[0] if len(own) == 1 else cell({"choices": own})} if own else {})
        for at, (name, own) in enumerate(labels.items())
    ]


LISTS = {
    "metadata.jsonl": lambda labels: "\n\n".join(map(json.dumps, metadata(labels))),
    "metadata.parquet": lambda labels: as_parquet(metadata(labels)),
    "_classes.csv": one_hot,
    "project.json": tasks,
    "project-texts.json": lambda labels: tasks(labels, "textarea"),
    "project-min.json": lambda labels: json.dumps(flat(labels), indent=2),
    "project.csv": lambda labels: as_csv(
        flat(labels, cell=json.dumps), quoting=csv.QUOTE_NONNUMERIC
    ),
    "project.tsv": lambda labels: as_csv(flat(labels, "transcription", json.dumps), delimiter="\t"),
}


def by_name(source, **options):
    """The labels as classes, which must be the texts too."""
    data = load_data(source, **options)
    labels = dict(zip(data.ids.tolist(), map(str, data.labels), strict=True))
    known = texts_of(gather(source), options.get("labels"), options.get("label_column"))
    assert {f: text for f, text in zip(known.files, known.texts, strict=True) if text} == labels
    return labels


@pytest.mark.parametrize("name", LISTS)
def test_as_a_folder_a_zip_and_with_labels(name):
    write(dict.fromkeys([*LABELS, "e.png"]) | {name: LISTS[name](LABELS)})
    assert by_name("d") == by_name(shutil.make_archive("d", "zip", "d")) == EXPECTED
    assert any("left out 2 images" in note for note in load_data("d").notes)
    Path("d", name).rename(name)
    assert by_name("d", labels=name) == EXPECTED
    if name != "_classes.csv":
        assert load_data("d", labels=name).extras["writer"].tolist() == ["3"] * 3


@pytest.mark.parametrize("name", LISTS)
def test_several_labels_on_one_picture(name):
    write(dict.fromkeys(LABELS) | {name: LISTS[name](LABELS | {"c.png": ["1", "7"]})})
    for read in (load_data, lambda source: texts_of(gather(source))):
        with pytest.raises(GlyphlabError, match=r' \d gives c.png several labels: "1", "7"'):
            read("d")
    assert len(load_data("d", faults=(faults := []))) == 3
    assert len(faults) == 1


@pytest.mark.parametrize("name", ["metadata.jsonl", "_classes.csv", "project.json", "project.csv"])
def test_a_list_alone_is_no_data(name):
    write({name: LISTS[name](LABELS)})
    with pytest.raises(GlyphlabError, match=r"holds labels from .*--labels"):
        load_data(f"d/{name}")


@pytest.mark.parametrize("name", ["_classes.csv", "project.json"])
def test_rows_are_noticed_in_a_zip(name):
    labels = {f"{at}.png": [f"{at}.50"] for at in range(4)}
    write(dict.fromkeys(labels) | {name: LISTS[name](labels)}, (60, 20))
    for source in ("d", shutil.make_archive("d", "zip", "d")):
        rows = choose_rows(None, source, {}, print).listed.open(range(4), print)
        assert rows.texts == ["0.50", "1.50", "2.50", "3.50"]


def test_metadata_with_a_column_of_another_name():
    write({"x/a.png": None, "z/b.png": None})
    write({"metadata.csv": "file_name,species\nz/b.png,cat\nx/a.png,dog\n"})
    assert load_data("d").labels.tolist() == ["x", "z"]
    assert by_name("d", label_column="species") == {"x/a.png": "dog", "z/b.png": "cat"}


def test_captions_of_several_lines_do_not_stop_class_folders():
    write({"x/a.png": None, "z/b.png": None, "metadata.csv": 'file_name,text\nx/a.png,"a\nb"\n'})
    assert load_data("d").labels.tolist() == ["x", "z"]


@pytest.mark.parametrize("name", ["classes.csv", "train_classes.csv"])
def test_ones_own_list_of_classes_is_no_export(name):
    write({"a.png": None, "b.png": None, name: "filename,target\na.png,0\nb.png,1\n"})
    assert by_name("d") == by_name("d", labels=f"d/{name}") == {"a.png": "0", "b.png": "1"}


def test_roboflows_splits():
    for split, labels in (("train", "ab"), ("valid", "bb"), ("test", "ba")):
        listed = one_hot({"x.jpg": [labels[0]], "y.jpg": [labels[1]]})
        write({f"{split}/x.jpg": None, f"{split}/y.jpg": None, f"{split}/_classes.csv": listed})
    data = load_data("d")
    assert (data.labels.tolist(), data.test.labels.tolist()) == (["a", "b"], ["b", "a"])
    write({"labels.csv": "file,label\ntrain/x.jpg,b\ntrain/y.jpg,a\n"})  # As review saves it.
    assert load_data("d").labels.tolist() == ["b", "a"]
    Path("d/labels.csv").unlink()
    write({"train/_classes.csv": "a,filename,b\n0,x.jpg,2"})
    with pytest.raises(GlyphlabError, match='line 2, column b: "2" is not 0 or 1'):
        load_data("d")
    write({"train/_classes.csv": "filename,label\nx.jpg,1"})
    assert load_data("d").labels.tolist() == ["1"]


@pytest.mark.parametrize(
    ("picture", "address"),
    [
        ("3/0a1b2c3d-x.png", upload("x.png")),
        ("x.png", "https://example.org/studio" + upload("x.png")),
        ("0a1b2c3d-x.png", "upload/3/ffffffff-0a1b2c3d-x.png"),
        ("b/a/x 1+.png", "/data/local-files/?d=root/b/a/x%201%2B.png"),
        ("b/a/x%20.png", "/data/local-files/?d=root%5Cb%5Ca%5Cx%2520.png"),
        ("b/a/x%20.png", "/data/local-files/?d=root\\b\\a\\x%20.png"),
        ("e\N{COMBINING ACUTE ACCENT}.png", "https://example.org/%C3%A9.png?sign=a/b.png"),
        ("x.png", "s3://bucket/folder/x.png"),
    ],
)
def test_label_studios_addresses(picture, address):
    write(dict.fromkeys([picture, "c/a/x 1+.png"]))
    write({"project.json": json.dumps([task(address, annotation(["7"]))])})
    assert by_name("d") == {picture: "7"}


def test_several_annotations_of_one_task():
    def export(*annotations):
        write({"a.png": None, "project.json": json.dumps([task(upload("a.png"), *annotations)])})
        return by_name("d")

    assert export(annotation(["1"]), annotation(["1"])) == {"a.png": "1"}
    assert export(annotation(["1"]), annotation(["7"], ground_truth=True)) == {"a.png": "7"}
    with pytest.raises(GlyphlabError, match="several labels"):
        export(annotation(["1"]), annotation(["7"]))
    with pytest.raises(GlyphlabError, match="the fields digit, legible"):
        export(annotation(["1"]), annotation(["yes"], field="legible"))
    assert by_name("d", label_column="legible") == {"a.png": "yes"}


def test_rows_that_are_no_annotations():
    rows = flat({"a.png": ["1"], "b.png": ["2"]})
    rows = [row | {"was_cancelled": flag} for row, flag in zip(rows, (True, False), strict=True)]
    write({"a.png": None, "b.png": None, "project.csv": as_csv(rows)})
    assert by_name("d") == {"b.png": "2"}
    write({"project.csv": as_csv([row | {"annotation_id": ""} for row in flat({"a.png": []})])})
    with pytest.raises(GlyphlabError, match="has no annotations"):
        load_data("d")


def test_a_line_break_does_not_cut_a_text_short():
    write({"a.png": None, "metadata.csv": 'file_name,text\na.png,"12\n34"\n'})
    with pytest.raises(GlyphlabError, match="line 2 ends inside quotes"):
        texts_of(gather("d"))


BOX = {"x": 1, "y": 2, "width": 30, "height": 40, "rectanglelabels": ["7"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps([row | {"label": [BOX]} for row in flat({"a.png": []})]), "marks regions"),
        (tasks({"twin.png": ["1"]}), "may be any of x/twin.png, z/twin.png"),
        (tasks({"other.png": ["1"]}), "No column of"),
        (tasks({"a.png": ["1"]})[:-9], "not a whole JSON list"),
        (json.dumps([task(upload("a.png"), annotation([]))]), "has no annotations"),
        (json.dumps([task(upload("a.png"), {"result": None})]), "item 1 is not a task"),
        (json.dumps([task("A sentence.", annotation(["1"]))]), "item 1 names no picture"),
    ],
    ids=range(7),
)
def test_what_label_studio_cannot_label(content, message):
    write(dict.fromkeys(["a.png", "x/twin.png", "z/twin.png"]) | {"project.json": content})
    with pytest.raises(GlyphlabError, match=message):
        load_data("d")


def test_teachable_machines_project():
    labels = {"Class 1-!-0.jpg": "Class 1", "test-!-0.jpg": "test", "km/h-!-12.jpg": "km/h"}
    write(dict.fromkeys(labels) | {"manifest.json": '{"type":"image","version":"2.4.7"}'})
    Path(shutil.make_archive("d", "zip", "d")).rename("project.tm")
    assert by_name("d") == by_name("project.tm") == labels


@pytest.mark.parametrize("folder", ["no_label", "Unlabeled"])
def test_a_folder_that_is_no_class(folder):
    write(dict.fromkeys(f"{name}/x.png" for name in ("10", "20", "30", folder)), (60, 20))
    for source in ("d", shutil.make_archive("d", "zip", "d")):
        data = load_data(source)
        assert data.labels.tolist() == [10, 20, 30]
        assert f"left out 1 picture in {folder}" in "".join(data.notes)
        assert list_rows(source, None, None).known.texts == ["10", "20", "30", None]
    for name in ("10", "20", "30"):
        shutil.rmtree(f"d/{name}")
    assert load_data("d").labels is None


def test_a_picture_in_two_class_folders():
    write(dict.fromkeys(["1/a.png", "2/a.png", "2/b.png"]))
    assert "several labels" not in "".join(load_data("d").notes)
    shutil.copy("d/2/b.png", "d/1")
    assert "several class folders: 1/b.png = 2/b.png" in "".join(load_data("d").notes)
