"""Models for the browser tests, and what the page should show for them."""

import json
from pathlib import Path

import pytest
from browsers import bn

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "docs/examples"
ESPRESSO = EXAMPLES / "espresso.bif"
SMOKER = "Has the patient smoked on most days for more than ten years altogether?"
LIVER = "Irregular liver edge, as seen on the most recent ultrasound examination"
BARS = """
return [...document.querySelectorAll(".node")].map((node) => [
  node.dataset.name,
  [...node.querySelectorAll(".state")].map((state) => [
    state.querySelector(".label").textContent,
    state.querySelector(".value").textContent,
    state.querySelector(".bar").width.baseVal.value / state.querySelector(".track").width.baseVal.value,
  ]),
]);
"""


def labelled(folder):
    """Three variables with short names and long labels."""
    path = folder / "labelled.bif"
    path.write_text(f"""network unknown {{}}
variable S {{ type discrete [2] {{ yes, no }}; property label = "{SMOKER}"; }}
variable L {{ type discrete [2] {{ present, absent }}; property label = "{LIVER}"; }}
variable rare_sign {{ type discrete [2] {{ seen_on_two_separate_occasions, unseen }}; }}
probability (S) {{ table 0.2, 0.8; }}
probability (L | S) {{ (yes) 0.6, 0.4; (no) 0.1, 0.9; }}
probability (rare_sign | L) {{ (present) 0.0008, 0.9992; (absent) 0.0002, 0.9998; }}
""")
    return path


def tree(folder, size=400):
    """Too many variables to be read at once. The parent of node n is node n // 2."""
    lines = ["network tree {}", "variable node_1 { type discrete [2] { a, b }; }"]
    lines.append("probability (node_1) { table 0.5, 0.5; }")
    for n in range(2, size + 1):
        lines.append(f"variable node_{n} {{ type discrete [2] {{ a, b }}; }}")
        lines.append(
            f"probability (node_{n} | node_{n // 2}) {{ (a) 0.9, 0.1; (b) 0.1, 0.9; }}"
        )
    path = folder / "tree.bif"
    path.write_text("\n".join(lines))
    return path


def assert_bars(page, network, *options):
    """Every bar and number is what `bn query` gives with these options."""
    shown = dict(page.run(BARS))
    targets = [f"-t{name}" for name in shown]
    expected = json.loads(bn("query", network, "--json", *options, *targets))[
        "marginals"
    ]
    assert len(shown) >= 3
    for name, rows in shown.items():
        assert [row[0] for row in rows] == list(expected[name])
        for state, text, bar in rows:
            probability = expected[name][state]
            assert float(text.strip("≈%")) / 100 == pytest.approx(probability, abs=1e-3)
            assert bar == pytest.approx(probability, abs=2e-3)
