"""Times each feature through the crates, the command and Python, at two sizes: interfaces.py BN [REGEX].

It makes its inputs from a seed. The module must be installed, and the program `features` must lie
beside BN. Each time is the least of three runs on one thread. The command's includes its start
and its files.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bnrs

STATES = ["a", "b", "c"]
VARIABLES = 200
ROWS = 20_000
COLUMNS = 20
# A parent is among this many variables before its child, which bounds the treewidth.
REACH = 6
# A run that takes longer, in seconds, is not repeated.
LONG = 1.0


def rows(
    rng: random.Random, count: int, states: int = len(STATES)
) -> list[list[float]]:
    weights = [[rng.random() ** 2 + 0.02 for _ in range(states)] for _ in range(count)]
    return [[weight / sum(row) for weight in row] for row in weights]


def network(size: int) -> bnrs.Builder:
    rng = random.Random(size)
    builder = bnrs.Builder()
    for child in range(size):
        earlier = range(max(0, child - REACH), child)
        parents = [f"v{parent}" for parent in rng.sample(earlier, min(2, child))]
        builder.node(f"v{child}", STATES, rows(rng, 3 ** len(parents)), parents)
    return builder


def diagram(size: int) -> bnrs.InfluenceDiagram:
    builder = network(size).decision("act", STATES, f"v{size // 2}")
    return builder.utility(
        "gain", [1, 5, 2, 8, 0, 3, 4, 4, 1], ["act", f"v{size - 1}"]
    ).build_diagram()


def chain() -> bnrs.DynamicNetwork:
    rng = random.Random(0)
    states = [f"s{state}" for state in range(10)]
    builder = bnrs.Builder().node("X@0", states, rows(rng, 1, 10))
    builder.node("X@1", states, rows(rng, 10, 10), "X@0")
    return builder.node("Y@0", STATES, rows(rng, 10), "X@0").build_dynamic()


@dataclass
class Feature:
    name: str
    arguments: str
    call: Callable[[], object]


def model_features(scale: int, folder: Path) -> list[Feature]:
    """Those whose work grows with the number of variables."""
    size = VARIABLES * scale
    net, choice = network(size).build(), diagram(size)
    net.save(folder / "net.bif")
    choice.save(folder / "choice.json")
    seen = {f"v{variable}": "a" for variable in range(3, size - 1, 10)}
    (folder / "seen.txt").write_text("".join(f"{name}=a\n" for name in seen))
    target, last = f"v{size // 2}", f"v{size - 1}"
    known = "net.bif --evidence seen.txt"
    pair = f"net.bif --treatment {target} --outcome {last}"
    cases = {"one": {last: "a"}, "other": {last: "b"}}
    scenarios = f"-s one:{last}=a -s other:{last}=b"
    return [
        Feature("load", "info net.bif", lambda: bnrs.load(folder / "net.bif").info()),
        Feature(
            "save", "convert net.bif out.net", lambda: net.save(folder / "out.net")
        ),
        Feature("show", "show net.bif", net.tables),
        Feature("query", f"query {known}", lambda: net.query(seen)),
        Feature("mpe", f"mpe {known}", lambda: net.mpe(seen)),
        Feature("next", f"next {known} -t {target}", lambda: net.next(target, seen)),
        Feature("why", f"why {known} -t {target}", lambda: net.why(target, seen)),
        Feature(
            "sensitivity",
            f"sensitivity {known} -t {target}=a",
            lambda: net.sensitivity(target, "a", seen),
        ),
        Feature(
            "tornado",
            f"sensitivity {known} -t {target}=a --range 20%",
            lambda: net.tornado(target, "a", seen),
        ),
        Feature(
            "scenarios",
            f"scenarios {known} {scenarios}",
            lambda: net.scenarios(cases, None, seen),
        ),
        Feature("strength", "strength net.bif", net.strength),
        Feature(
            "report",
            f"report {known} -t {target} -o out.html",
            lambda: net.report(None, target, seen),
        ),
        Feature("draw", f"draw {known}", lambda: net.draw(seen)),
        Feature("decide", "decide choice.json", choice.decide),
        Feature(
            "value of information",
            "next choice.json -t act",
            lambda: choice.next("act"),
        ),
        Feature("cpdag", "cpdag net.bif", lambda: bnrs.cpdag(net)),
        Feature("complete", "complete net.bif", lambda: bnrs.complete(net)),
        Feature("pag", "pag net.bif --latent v1", lambda: bnrs.pag(net, latent="v1")),
        Feature("dsep", f"dsep net.bif v0 {last}", lambda: bnrs.dsep(net, "v0", last)),
        Feature("adjust", f"adjust {pair}", lambda: bnrs.adjust(net, target, last)),
        Feature("identify", f"effect {pair}", lambda: bnrs.identify(net, target, last)),
    ]


def table_features(scale: int, folder: Path) -> list[Feature]:
    """Those whose work grows with the number of rows."""
    count = ROWS * scale
    net, series = network(COLUMNS).build(), chain()
    net.save(folder / "small.bif")
    series.save(folder / "chain.json")
    full = net.sample(count)
    gappy = full.copy()
    for at, name in enumerate(gappy):
        gappy.loc[at::23, name] = None
    steps: Any = series.sample(count)[["Y"]]
    for name, frame in {"full": full, "gappy": gappy, "steps": steps}.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    cause = net.parents("v10")[0]
    pair = f"--treatment {cause} --outcome v10"
    return [
        Feature("sample", f"sample small.bif -n {count}", lambda: net.sample(count)),
        Feature(
            "predict",
            "predict small.bif gappy.csv -t v10",
            lambda: net.predict(gappy, "v10"),
        ),
        Feature("fill", "predict small.bif gappy.csv --fill", lambda: net.fill(gappy)),
        Feature(
            "validate",
            "validate small.bif full.csv -t v10",
            lambda: net.validate(full, "v10"),
        ),
        Feature(
            "fit", "fit small.bif full.csv -o out.json", lambda: bnrs.fit(net, full)
        ),
        Feature(
            "fit with blanks",
            "fit small.bif gappy.csv -o out.json",
            lambda: bnrs.fit(net, gappy),
        ),
        Feature("score", "score small.bif full.csv", lambda: bnrs.score(net, full)),
        Feature("learn", "learn full.csv", lambda: bnrs.learn(full)),
        Feature("learn with blanks", "learn gappy.csv", lambda: bnrs.learn(gappy)),
        Feature(
            "learn for a target",
            "learn full.csv --target v10",
            lambda: bnrs.learn(full, target="v10"),
        ),
        Feature(
            "learn hidden causes",
            "learn full.csv --hidden-causes",
            lambda: bnrs.learn(full, hidden_causes=True),
        ),
        Feature("check", "check small.bif full.csv", lambda: bnrs.check(net, full)),
        Feature(
            "effect",
            f"effect small.bif full.csv {pair}",
            lambda: bnrs.estimate(net, full, cause, "v10"),
        ),
        Feature(
            "filter",
            "predict chain.json steps.csv -t X",
            lambda: series.predict(steps, "X"),
        ),
        Feature(
            "smooth",
            "predict chain.json steps.csv -t X --smooth",
            lambda: series.predict(steps, "X", smooth=True),
        ),
    ]


def milliseconds(call: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 3 and sum(times) < LONG:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def run(command: list[str], folder: Path, output: int) -> str:
    done = subprocess.run(
        command,
        cwd=folder,
        stdout=output,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)}: {done.stderr}")
    return done.stdout


def measure(program: Path, feature: Feature, folder: Path) -> list[float]:
    """The times through the crates, the command and Python."""
    crates = [str(program.with_stem("features")), feature.name]
    command = [str(program), *feature.arguments.split(), "--threads", "1"]
    return [
        float(run(crates, folder, subprocess.PIPE)),
        milliseconds(lambda: run(command, folder, subprocess.DEVNULL)),
        milliseconds(feature.call),
    ]


def main(program: str, pattern: str = "") -> None:
    warnings.simplefilter("ignore", bnrs.Note)
    bnrs.set_threads(1)
    times: dict[str, list[list[float]]] = {}
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            features = model_features(scale, folder) + table_features(scale, folder)
            for feature in features:
                if re.search(pattern, feature.name):
                    found = measure(Path(program).resolve(), feature, folder)
                    times.setdefault(feature.name, []).append(found)
    print("| Feature | Crates | At 10x | Command | At 10x | Python | At 10x |")
    print("|---" * 7 + "|")
    for name, (usual, large) in times.items():
        figures = [own for pair in zip(usual, large, strict=True) for own in pair]
        cells = [f"{own:.{own < 10:d}f}" for own in figures]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
