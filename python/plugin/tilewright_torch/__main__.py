"""What `tilewright tune` runs in the program's Python: ORDER.json ANSWERS.jsonl."""

import json
import os
import sys
from pathlib import Path


def main(order_file: str, answers_file: str) -> None:
    order = json.loads(Path(order_file).read_text())
    # The program's own path leads to its PyTorch, and to the plug-in, which must not start by itself here.
    sys.path[:] = [str(Path(__file__).parents[1]), *order["path"]]
    os.environ["TORCH_DEVICE_BACKEND_AUTOLOAD"] = "0"
    from tilewright_torch._race import answers

    with open(answers_file, "w", buffering=1) as file:
        file.writelines(json.dumps(answer) + "\n" for answer in answers(order))


if __name__ == "__main__":
    main(*sys.argv[1:])
