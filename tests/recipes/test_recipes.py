from pathlib import Path

import pytest

import glyphlab
from glyphlab.recipes.language import parse


@pytest.mark.parametrize(
    ("text", "standard"),
    [
        ("  nzv|svm( C = 5 )\n", "nzv | svm(C=5)"),
        ("quick()", "quick"),
        (
            'vote(a|b, mlp(hidden=(256,)), voting="soft")',
            "vote(a | b, mlp(hidden=(256,)), voting='soft')",
        ),
        ("svm(C=range(1, 4), coef0=-2, gamma=1/4)", "svm(C=[1, 2, 3], coef0=-2, gamma=0.25)"),
    ],
)
def test_the_standard_spelling_reads_back(text, standard):
    assert str(parse(text)) == standard
    assert parse(standard) == parse(text)


def test_arguments_reach_the_estimators():
    chain = glyphlab.make("contrast(1/4) | contrast | pca(0.9) | svm(2, kernel=poly)", seed=7)
    settings = chain.get_params()
    assert (settings["contrast__power"], settings["contrast2__power"]) == (0.25, 0.5)
    assert (settings["svm__C"], settings["svm__kernel"], settings["svm__seed"]) == (2, "poly", 7)


def test_a_recipes_own_seed_wins():
    vote = glyphlab.make("vote(forest(seed=1), pca | sgd, augment(knn), tiebreak=knn)", seed=5)
    assert (vote.members[0].seed, vote.members[1][-1].seed, vote.tiebreak) == (1, 5, 2)


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("svn", "Did you mean svm"),
        ("SVM", "Did you mean svm"),
        ("augment(svn)", "Did you mean svm"),
        (
            "svm(c=5, gama=1)",
            "no parameter c. Did you mean C.*no parameter gama. Did you mean gamma",
        ),
        ("forest(n_estimators=5)", "Did you mean trees"),
        ("svm(C=-1, kernel=rfb)", "C must be a number above 0.*kernel must be one of"),
        ("svm(1, C=2)", "C is given twice"),
        ("svm(C=1, C=2)", "twice|repeated"),
        ("knn(True)", "k must be a whole number"),
        ("pca(1.5)", "components must be"),
        ("minmax(1)", "at most 0 values"),
        ("svm | pca", "must be the last step"),
        ("pca | gradients | svm", "gradients takes images, but pca"),
        ("nzv | vote(svm, deskew | knn)", "vote takes images, but nzv"),
        ("vote(svm)", "two or more"),
        ("vote(svm, pca)", "two or more recipes that end in classifiers"),
        ("vote(svm, knn, weights=(1,))", "2 members, but 1 weights"),
        ("vote(svm, knn, tiebreak=forest)", "does not name one member"),
        ("svm(C=[1, 2])", "for glyphlab tune"),
        ("svm(C=range(10000000000000))", "must give 1 to"),
        ("svm(C=5", "Cannot read the recipe"),
        ("", "A recipe is a text"),
        ("pca, svm", "not a step"),
        ("svm(C=9**9**9)", "not a value"),
        ("svm(C=open('made', 'w'))", "C must be a number"),
        ("__import__('os').mkdir('made')", "not a step"),
    ],
)
def test_mistakes_are_named(recipe, message):
    with pytest.raises(glyphlab.GlyphlabError, match=message):
        glyphlab.make(recipe)
    assert not Path("made").exists()


def test_repeated_members_differ():
    members = glyphlab.make("vote(forest, sgd, forest, forest)", seed=3).members
    assert [member.seed for member in members] == [3, 3, 4, 5]


@pytest.mark.parametrize("depth", [21, 150])
def test_deep_nesting_is_refused(depth):
    with pytest.raises(glyphlab.GlyphlabError, match=f"nested {depth} brackets deep"):
        glyphlab.make("vote(" * depth + "knn" + ", knn)" * depth)


def test_the_deepest_nesting_fits(digits):
    nested = glyphlab.make("vote(" * 20 + "knn" + ", knn)" * 20).fit(digits[0][:20], digits[1][:20])
    assert nested.predict(digits[0][:3]).shape == (3,)
