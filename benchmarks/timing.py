"""How long a 1 s step and a 1 s exposure really stay in Chromium, over a slow network.

The lengths are read from the frames that the browser composes, and not from the page's own report.
"""

import argparse
import io
import json
import os
import shutil
import sys
from base64 import b64decode
from itertools import groupby
from typing import Any

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.servers import Site

PLANNED_MS = 1000
FRAME_MS = 1000 / 60
# By these a frame tells which part it shows.
TINTS = ".step { background: #f00 } .meaning { background: #00f }"
RED, BLUE = 0, 2


def filmed(address: str, cards: int, latency: int) -> list[dict[str, Any]]:
    """Every frame in which something changed."""
    program = os.environ.get("MELIL_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        sys.exit("This needs Chromium on the PATH, or named by MELIL_CHROMIUM.")
    frames = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page(
            viewport={"width": 360, "height": 740}
        )
        tools = page.context.new_cdp_session(page)

        def keep(frame: dict[str, Any]) -> None:
            frames.append(frame)
            tools.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

        tools.on("Page.screencastFrame", keep)
        tools.send("Network.enable")
        unlimited = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
        tools.send("Network.emulateNetworkConditions", {"latency": latency, **unlimited})
        page.goto(address)
        page.add_style_tag(content=TINTS)
        tools.send("Page.startScreencast", {"format": "png", "maxWidth": 45, "maxHeight": 92})
        page.wait_for_timeout(2000)
        page.keyboard.press("Enter")
        page.wait_for_timeout(cards * (2 * PLANNED_MS + latency))  # polling would disturb the page
        page.locator(".page", has_text="The end").wait_for(timeout=cards * 10_000)
    return frames


def lengths(frames: list[dict[str, Any]], tint: int) -> np.ndarray:
    """From the first frame with the tint to the first without it, each time that it came."""

    def has_tint(frame: dict[str, Any]) -> bool:
        pixels = np.asarray(Image.open(io.BytesIO(b64decode(frame["data"]))).convert("RGB"), int)
        return bool((2 * pixels[..., tint] - pixels.sum(axis=2) > 200).any())

    in_order = sorted(frames, key=lambda frame: frame["metadata"]["timestamp"])
    changes = [next(run)["metadata"]["timestamp"] for _, run in groupby(in_order, has_tint)]
    return 1000 * np.diff(changes)[1::2]


def summary(seen: np.ndarray, logged: list[int]) -> dict[str, float]:
    if len(seen) != len(logged):
        sys.exit(f"The film shows {len(seen)} of {len(logged)}. Is the machine busy?")
    errors = np.abs(seen - PLANNED_MS)
    figures = {
        "median_error_ms": np.median(errors),
        "p95_error_ms": np.percentile(errors, 95),
        "worst_error_ms": errors.max(),
        "p95_error_frames": np.percentile(errors, 95) / FRAME_MS,
        "p95_log_against_film_ms": np.percentile(np.abs(seen - logged), 95),
    }
    return {name: round(float(value), 1) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=100, help="at most 200 (default: %(default)s)")
    parser.add_argument("--latency", type=int, default=300, help="in ms (default: %(default)s)")
    options = parser.parse_args()
    with Site() as site:
        path = site.call("timed_cards", options.cards, PLANNED_MS / 1000)
        frames = filmed(site.url + path, options.cards, options.latency)
        steps, exposures, waits = zip(*site.call("logged_timing"), strict=True)
    figures = {
        "cards": options.cards,
        "median_wait_ms": float(np.median(waits)),
        "step": summary(lengths(frames, RED), [first for first, *_ in steps]),
        "exposure": summary(lengths(frames, BLUE), list(exposures)),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
