"""A benchmark of the live page: BN=target/release/bn python frame_times.py NETWORK

`work` is the main thread's time from an event until its frame is painted. `frame` is the time from
one frame to the next while the events keep coming, which the screen's refresh bounds from below.
"""

import argparse
import statistics
from pathlib import Path

from browsers import Page, Server, launch

MEASURE = Path(__file__).with_suffix(".js").read_text()
STEPS = [
    "pan",
    "zoom",
    "pan the whole",
    "zoom the whole",
    "letter",
    "finding, at the click",
    "finding, at the answer",
]


def summary(times):
    if not times:
        return f"{'':>24}"
    slow = statistics.quantiles(times, n=20, method="inclusive")[-1]
    return f"{statistics.median(times):8.1f}{slow:8.1f}{max(times):8.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network")
    parser.add_argument(
        "--browser", choices=["chromium", "firefox"], default="chromium"
    )
    arguments = parser.parse_args()
    server = Server(arguments.network)
    try:
        with launch(arguments.browser) as driver:
            driver.set_script_timeout(600)
            Page(driver).open(server.url)
            times = driver.execute_async_script(
                f"{MEASURE}; measure().then(arguments[0])"
            )
    finally:
        server.stop()
    print(f"{'':24}{'work, ms':>24}{'frame, ms':>24}")
    print(f"{'':24}" + f"{'median':>8}{'95%':>8}{'most':>8}" * 2)
    for step in STEPS:
        print(f"{step:24}{summary(times[step]['work'])}{summary(times[step]['frame'])}")


if __name__ == "__main__":
    main()
