"""The PyTorch plug-in, for a program that is not started by `tilewright run`."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

_NAME = "tilewright_torch"
_FILE = Path(__file__).parent / "lib" / "tilewright-torch" / _NAME / "__init__.py"


def enable() -> bool:
    """From now on, Tilewright computes those calls of `torch.linalg` that `tilewright tune` has measured it to win.

    Returns False, and changes nothing, on a PyTorch whose operators it does not recognise.
    """
    import torch  # noqa: F401 (under `tune` and `run` this loads the plug-in, of which there must be one only)

    if _NAME not in sys.modules:
        spec = spec_from_file_location(_NAME, _FILE)
        assert spec is not None and spec.loader is not None
        sys.modules[_NAME] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[_NAME])
    return bool(sys.modules[_NAME].enable())
