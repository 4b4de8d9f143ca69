from glyphlab.imaging.convention import Convention


def test_unknown_fields_are_ignored(digits):
    convention = Convention.of(digits[0][:50])
    assert Convention.from_dict(convention.to_dict() | {"slant": 0.1}) == convention
