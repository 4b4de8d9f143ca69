"""These requests go straight to the application; only their headers name other hosts."""

import pytest

from glyphlab import GlyphlabError


def status(client, host):
    return client.get("/health", headers={"host": host}).status_code


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9", "127.0.0.1:8000", "[::1]:8000"])
def test_loopback_names_are_answered(client, host):
    assert status(client, host) == 200


@pytest.mark.parametrize(
    "host",
    ["other.example", "localhost.other.example", "localhost@other.example", "192.0.2.1", "[", ""],
)
def test_other_names_are_not(client, host):
    assert status(client, host) == 403


def test_further_names_and_addresses_are_asked_for(connect):
    client = connect(hosts=["Digits.example:443"], any_address=True)
    hosts = "digits.example", "192.0.2.1:8000", "[2001:db8::1]", "other.example"
    assert [status(client, host) for host in hosts] == [200, 200, 200, 403]
    with pytest.raises(GlyphlabError, match="--allow-host is a name"):
        connect(hosts=["https://digits.example/"])


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.example"},
        {"origin": "http://localhost:3000"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_other_pages_change_nothing(connect, upload, digits, tmp_path, headers):
    client, form = connect(collect="kept"), {"files": upload(digits[2][0]), "data": {"label": "1"}}
    own = {"origin": "http://localhost:8000", "sec-fetch-site": "same-origin"}
    saved = client.post("/corrections", headers=own, **form).json()
    form["data"] = {"label": "2"}
    for path in ("/predict", "/read", "/corrections"):
        assert client.post(path, headers=headers, **form).status_code == 403
    assert client.delete(f"/corrections/{saved['id']}", headers=headers).status_code == 403
    assert list(tmp_path.rglob("*.png")) == [tmp_path / "kept" / saved["file"]]


def test_other_pages_may_link_to_the_page_but_not_frame_or_read_it(client):
    page = client.get("/", headers={"sec-fetch-site": "cross-site", "origin": "http://a.example"})
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert "access-control-allow-origin" not in page.headers


def test_an_allowed_site_may_call_the_api_and_no_other(connect):
    client = connect(origins=["HTTPS://Mine.example:443/", "http://localhost:3000"])

    def post(origin):
        headers = {"origin": origin, "sec-fetch-site": "cross-site"}
        response = client.post("/predict", json=[0] * 784, headers=headers)
        return response.status_code, response.headers.get("access-control-allow-origin")

    for origin in ("https://mine.example", "http://localhost:3000"):
        assert post(origin) == (200, origin)
    for origin in ("http://mine.example", "https://mine.example.other.example", "null"):
        assert post(origin) == (403, None)


@pytest.mark.parametrize(
    "url", ["*", "null", "mine.example", "https://mine.example/app", "file://"]
)
def test_an_origin_is_one_site(connect, url):
    with pytest.raises(GlyphlabError, match="--allow-origin is one site's address"):
        connect(origins=[url])
