"""The stated limits, in full."""

from harness import path_job


def test_the_largest_world_and_batch(client):
    wall = {"do": "paint", "line": [[4000, 0], [4000, 8190]], "terrain": 0}
    client.create("w", 8192, 8192, changes=[wall])
    assert client.cost("w", (3999, 0), (4001, 0)) == 2 * 8191 + 2
    job = {**path_job("w", goal=(8191, 0), count=100000), "op": "reach"}
    assert client.ok(job)["results"] == [{"status": "ok", "reachable": True}] * 100000
