import http.client
import json
from urllib.parse import urlsplit


def request(link, path, body=b"{}", **headers):
    address = urlsplit(link)
    connection = http.client.HTTPConnection(address.hostname, address.port)
    connection.request("POST", path, body, {"X-Token": address.query.partition("=")[2]} | headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def test_only_the_apps_own_page_is_served_and_names_no_path(link, cells, tmp_path):
    assert link.startswith("http://127.0.0.1:") and request(link, "/do/state")[0] == 200
    for headers in (
        {"X-Token": "wrong"},
        {"X-Token": ""},
        {"Host": "park.example"},
        {"Origin": "http://park.example"},
    ):
        assert request(link, "/do/state", **headers)[0] == 403
    assert request(link, "/do/campaign")[0] == 404
    assert request(link, "/do/state", **{"Content-Length": "2000000"})[0] == 413
    assert b"too large" in request(link, "/upload?name=a.csv", **{"Content-Length": "600000000"})[1]

    form = {"version": "none", "locations": [str(cells)], "rank": "tiger", "budget": 1}
    assert b"no longer here" in request(link, "/do/create", json.dumps(form))[1]
    assert request(link, f"/upload?name={tmp_path}/planted.csv", b"x")[0] == 200
    assert [path.name for path in tmp_path.iterdir()] == ["cells.csv"]
