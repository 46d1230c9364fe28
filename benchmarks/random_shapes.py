"""Prints seeded random GEMMs of the kinds that programs use, to try the cost models on shapes they never saw."""

import argparse
import math
import random

Shape = tuple[str, str, str, int, int, int, int]


def size(least: int, most: int, step: int = 1) -> int:
    return max(1, round(math.exp(random.uniform(math.log(least), math.log(most))) / step)) * step


def half() -> str:
    return random.choice(["f16", "bf16"])


def real() -> str:
    return random.choice(["f32", "f64"])


def trans() -> str:
    return random.choice("NT")


def draw(group: str) -> Shape:
    if group == "square":
        return half(), trans(), trans(), size(768, 6000, 64), size(768, 6000, 64), size(768, 6000, 64), 1
    if group in ("decode", "prefill"):
        tokens = size(1, 100) if group == "decode" else size(100, 1000)
        return half(), "T", "N", size(2048, 24000, 128), tokens, size(2048, 14000, 128), 1
    if group == "ragged":
        return half(), trans(), trans(), size(200, 6000) | 1, size(200, 6000), size(500, 6000) | 1, 1
    if group == "skinny" and random.random() < 0.5:
        return real(), "T", "N", size(8, 64), size(8, 64), size(100_000, 1_000_000, 16), 1
    if group == "skinny":
        return real(), "N", trans(), size(200_000, 2_000_000, 16), size(4, 24), size(4, 24), 1
    if group == "batched":
        return real(), trans(), trans(), size(3, 28), size(3, 28), size(3, 28), size(30_000, 300_000)
    kind = random.choice(["f32", "f64", "c32", "c64", "tf32"])
    return kind, trans(), trans(), size(512, 3000, 8), size(512, 3000, 8), size(512, 3000, 8), 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    random.seed(arguments.seed)
    groups = ["decode", "prefill", "square", "ragged", "classic", "skinny", "batched"]
    print("group,type,trans_a,trans_b,m,n,k,batch")
    for index in range(arguments.count):
        group = groups[index % len(groups)]
        print(group, *draw(group), sep=",")


if __name__ == "__main__":
    main()
