"""Draws the held-out reward of r4p runs from their TensorBoard logs, and prints it as a table."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from recipes.files import read_rows, user_path

Curve = dict[int, float]
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"]
WIDTH, HEIGHT = 720, 400
UNTOUCHED, LEFT, RIGHT, TOP, BOTTOM = 95, 190, 690, 50, 340


@dataclass(frozen=True)
class Seed:
    number: int
    untouched: float
    constant: float
    reward: Curve
    answered: Curve
    shuffled: Curve


def read_seed(out: Path) -> Seed:
    logs = {
        name: EventAccumulator(str(out / "tensorboard" / name)).Reload() for name in ("untouched", "grpo")
    }

    def curve(stage: str, name: str) -> Curve:
        return dict(
            sorted({point.step: point.value for point in logs[stage].Scalars(f"eval/{name}")}.items())
        )

    return Seed(
        read_rows(out / "run.json")[0]["seed"],
        curve("untouched", "reward")[0],
        curve("untouched", "best_constant_reward")[0],
        *(curve("grpo", name) for name in ("reward", "answered", "reward_if_shuffled")),
    )


def table(seeds: list[Seed]) -> str:
    lines = [
        "| Seed | Untouched | Warm start | GRPO | Steps | Answered, before and after | GRPO, shuffled |",
        "|---|--:|--:|--:|--:|--:|--:|",
    ]
    for seed in seeds:
        last = max(seed.reward)
        rewards = " | ".join(f"{value:.3f}" for value in (seed.untouched, seed.reward[0], seed.reward[last]))
        answered = f"{seed.answered[0]:.1%}, {seed.answered[last]:.1%}"
        lines.append(f"| {seed.number} | {rewards} | {last} | {answered} | {seed.shuffled[last]:.3f} |")
    return "\n".join([*lines, "", f"Best constant answer: {seeds[0].constant:.3f}"])


def drawing(seeds: list[Seed]) -> str:
    steps = sorted({step for seed in seeds for step in seed.reward})

    def x_of(step: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * step / (steps[-1] or 1), 1)

    def y_of(reward: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * reward, 1)

    def text(x: float, y: float, words: object, anchor: str = "middle", colour: str = "#222") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    def level(reward: float, style: str) -> str:
        return f'<path d="M60 {y_of(reward)}H{RIGHT}" {style}/>'

    title = "Held-out R4P reward on synthetic tasks"
    parts = [
        f'<title>{title}</title><rect width="100%" height="100%" fill="#fff"/>',
        text(60, 28, title, "start"),
    ]
    for reward in (0, 0.25, 0.5, 0.75, 1):
        parts += [level(reward, 'stroke="#e2e2e2"'), text(52, y_of(reward) + 4, reward, "end")]
    parts += [text(x_of(step), BOTTOM + 22, step) for step in steps]
    parts += [
        text(UNTOUCHED, BOTTOM + 22, "untouched"),
        text((LEFT + RIGHT) / 2, BOTTOM + 44, "GRPO steps, from the end of the warm start"),
        level(seeds[0].constant, 'stroke="#555" stroke-dasharray="6 4"'),
        text(RIGHT, y_of(seeds[0].constant) + 17, "best constant answer", "end", "#555"),
    ]
    for index, seed in enumerate(seeds):
        colour = COLOURS[index % len(COLOURS)]
        points = [(x_of(step), y_of(reward)) for step, reward in seed.reward.items()]
        line = " ".join(f"{x},{y}" for x, y in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        points.append((UNTOUCHED + 9 * index - 9, y_of(seed.untouched)))
        parts += [f'<circle cx="{x}" cy="{y}" r="3.5" fill="{colour}"/>' for x, y in points]
        parts.append(text(RIGHT - 60 * (len(seeds) - 1 - index), 28, f"seed {seed.number}", "end", colour))
    size = f'width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.learning_curve", description=__doc__)
    parser.add_argument("runs", nargs="+", type=user_path, metavar="DIR", help="the --out of each run")
    parser.add_argument("--svg", type=user_path, required=True, metavar="FILE")
    given = parser.parse_args()
    seeds = [read_seed(out) for out in given.runs]
    given.svg.write_text(drawing(seeds))
    print(table(seeds))


if __name__ == "__main__":
    main()
