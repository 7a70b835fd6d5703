"""The example client for Node."""

from test_examples import EXAMPLES, lines_of


def test_the_node_shard(start_redis, start_worker):
    url = start_redis(tcp=True).url
    start_worker(url)
    assert lines_of("node", EXAMPLES / "shard.js", url) == [
        "gate shut: unreachable",
        "gate open: [[1,5],[18,5]]",
        "unit at 0,0 walks to 18,5",
        "unit at 3,10 walks to 18,5",
    ]
