import pytest

from glyphlab import GlyphlabError
from glyphlab.reviewing.label_file import LabelFile

FILES = ["a.png", "b.png", "sub/c.png"]


def changed(content, changes):
    file = LabelFile(content.encode(), "labels.csv", FILES)
    file.change(changes)
    again = LabelFile(file.content(), "labels.csv", FILES)
    assert again.labels == file.labels
    return file.content().decode()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("file,label\n", "file,label\na.png,007\nsub/c.png,1.50\n"),
        ("file,label\nother.png,3", "file,label\nother.png,3\na.png,007\nsub/c.png,1.50\n"),
        (
            '\ufeffN;Text;File\r\n"x;""y";1;a.png\r\n\r\n =2;"2";b.png\r\n',
            '\ufeffN;Text;File\r\n"x;""y";007;a.png\r\n\r\n =2;"2";b.png\r\n;1.50;sub/c.png\r\n',
        ),
        (
            "My meters\nid\tlabel\twho\na\t\tme\n",
            "My meters\nid\tlabel\twho\na\t007\tme\nsub/c.png\t1.50\t\n",
        ),
        (
            'file,label,note\na.png,1,"two\nlines"\nb.png,2,\n',
            'file,label,note\na.png,007,"two\nlines"\nb.png,2,\nsub/c.png,1.50,\n',
        ),
        ("a.png,1\nb.png,2\n", "file,label\na.png,007\nb.png,2\nsub/c.png,1.50\n"),
        ("a.png 1\nb.png 2 3\n", "file,label\na.png,007\nb.png,2 3\nsub/c.png,1.50\n"),
        ("label\n1\n2\n3\n", "file,label\na.png,007\nb.png,2\nsub/c.png,1.50\n"),
    ],
)
def test_only_the_changed_cells_change(before, after):
    assert changed(before, {0: "007", 2: "1.50"}) == after


@pytest.mark.parametrize("mark", ",;\t|")
@pytest.mark.parametrize("label", ["1,5", '"', "a;b", "|", "=1+1", "-5", "é", "", "label"])
def test_any_label_comes_back(mark, label):
    assert changed(f"file{mark}label\n", {1: label}).count("\n") == 2


def test_a_formula_is_not_left_for_a_spreadsheet_to_run():
    assert changed("file,label\n", {0: "=1+1"}) == "file,label\na.png,'=1+1\n"


def test_taking_a_label_away_keeps_what_else_its_row_says():
    before = "file,label,who\na.png,1,me\nb.png,2,\nsub/c.png,,\n"
    after = "file,label,who\na.png,,me\nsub/c.png,,\n"
    assert changed(before, dict.fromkeys(range(3))) == after


def test_a_list_of_something_else_is_refused():
    with pytest.raises(GlyphlabError, match="No column of labels"):
        changed("name,price\ntea,3\nmilk,2\n", {})
