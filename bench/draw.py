"""Draw classified parcels to a PNG with Alidade and with GeoPandas, each from a cold start."""

import shutil
import statistics
import struct
import sys
import time
from pathlib import Path

from measure import Client, run


def with_alidade(binary: str, folder: Path) -> float:
    shutil.rmtree(folder / ".alidade", ignore_errors=True)
    (folder / "ours.png").unlink(missing_ok=True)
    start = time.perf_counter()
    client = Client(binary, folder)
    for tool, arguments in [
        ("create_map", {"basemap": "none"}),
        ("add_layer", {"dataset": "parcels"}),
        ("style_layer", {"layer": "parcels", "column": "value", "scheme": "quantile"}),
        ("export_map", {"path": "ours.png"}),
    ]:
        client.request("tools/call", {"name": tool, "arguments": {"map": "m", **arguments}})
    client.close()
    return time.perf_counter() - start


def compare(binary: str, folder: Path, rounds: int) -> None:
    ours, theirs = [], []
    for _ in range(rounds):
        ours.append(with_alidade(binary, folder))
        width, height = struct.unpack(">II", (folder / "ours.png").read_bytes()[16:24])
        peer = [sys.executable, str(Path(__file__).with_name("draw_peer.py")), str(folder), str(width), str(height)]
        theirs.append(run(peer, watch_memory=False).seconds)
    alidade, geopandas = statistics.median(ours), statistics.median(theirs)
    print(f"| To a PNG of {width} by {height} | Seconds | Speed |\n|---|---:|---:|")
    print(f"| Alidade, four calls over MCP | {alidade:.2f} | {geopandas / alidade:.1f} |")
    print(f"| GeoPandas with Matplotlib | {geopandas:.2f} | 1.0 |")
