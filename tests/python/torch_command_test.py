"""The PyTorch plug-in under `tune --` and `run`, on the GPU if there is one."""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

SKIPPED = 77
if not (find_spec("torch") and find_spec("numpy")):
    sys.exit(SKIPPED)

import tilewright

COMMAND = Path(tilewright.__file__).parent / "bin" / "tilewright"
PROGRAM = """if True:
    import hashlib, sys, torch
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(1)
    a = torch.randn(int(sys.argv[1]), 5, 5, dtype=torch.float64, device=device)
    for _ in range(3):
        q, r = torch.linalg.qr(a)
        x = torch.linalg.solve(a, a[..., 0], out=a.new_empty(0))
    assert torch.allclose(q @ r, a) and torch.allclose(x, torch.eye(5).to(a)[0], atol=1e-6)
    print(hashlib.sha1(repr((q.tolist(), x.tolist())).encode()).hexdigest())
"""


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.store, self.report, self.log = (self.folder / name for name in ("store.db", "report.json", "log"))

    def start(self, *words: object, **variables: str) -> subprocess.CompletedProcess:
        self.log.write_text("")
        environment = {**os.environ, "TILEWRIGHT_STORE": str(self.store), "TILEWRIGHT_LOG": str(self.log), **variables}
        done = subprocess.run(list(map(str, words)), env=environment, text=True, capture_output=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def command(self, words: str, *program: object, **variables: str) -> tuple[str, dict]:
        """Returns what the program printed, and the command's report."""
        python = [sys.executable, "-c", *program]
        done = self.start(COMMAND, *words.split(), "--json", self.report, "--", *python, **variables)
        self.assertNotRegex(done.stderr, "Warning|Traceback")
        return done.stdout, json.loads(self.report.read_text())

    def outcomes(self, summary: dict) -> dict:
        return {row["reason"]: row["calls"] for row in summary["results"] if row["library"] == "PyTorch"}


class Tuning(Case):
    def claim(self, ratio: float) -> None:
        """Who wins depends on the machine, so the store is told."""
        with closing(sqlite3.connect(self.store)) as store, store:
            store.execute("UPDATE winners SET vendor_us = us * ? WHERE device LIKE 'PyTorch/%'", [ratio])

    def test_calls_are_taken_only_on_a_measured_win(self) -> None:
        plain = self.start(sys.executable, "-c", PROGRAM, 200).stdout
        printed, summary = self.command("run", PROGRAM, 200)
        self.assertEqual((printed, self.outcomes(summary)), (plain, {}))

        _, report = self.command("tune --candidates 1", PROGRAM, 200)
        rows = [row for row in report["verdict"]["problems"] if row["library"] == "PyTorch"]
        self.assertCountEqual(
            [(row["op"], row["batch"], row["calls"]) for row in rows], [("geqrf", 200, 3), ("gesv", 200, 3)]
        )
        self.assertTrue(all(row["before_us"] > 0 and row["us"] > 0 for row in rows), rows)
        # PyTorch calls cuSOLVER's orgqr for each matrix, but not where the plug-in takes the whole call.
        if {row["op"]: row["outcome"] for row in rows}["geqrf"] == "taken":
            listed = [(row["library"], row["op"]) for row in report["verdict"]["problems"]]
            self.assertNotIn(("cuSOLVER", "orgqr"), listed)

        self.claim(0.5)
        _, summary = self.command("run", PROGRAM, 200)
        self.assertEqual(self.outcomes(summary), {})

        self.claim(10)
        ours, summary = self.command("run", PROGRAM, 200)
        self.assertEqual(self.outcomes(summary), {None: 6})
        self.assertGreater(summary["saved_us"], 0)
        calls = [json.loads(line) for line in self.log.read_text().splitlines()]
        taken = [call["op"] for call in calls if call["kernel"] and call["op"] != "gemm"]
        self.assertEqual(taken, ["geqrf", "orgqr", "getrf", "getrs"] * 3)

        enabled = self.start(sys.executable, "-c", f"import tilewright; tilewright.torch.enable()\n{PROGRAM}", 200)
        self.assertEqual((enabled.stdout, enabled.stderr), (ours, ""))
        self.assertEqual(self.outcomes(self.command("run", PROGRAM, 220)[1]), {None: 6})
        self.assertEqual(self.outcomes(self.command("run", PROGRAM, 2000)[1]), {"not tuned": 6})

    def test_every_option_can_be_timed_again_outside_the_program(self) -> None:
        program = """if True:
            import torch
            from torch import linalg
            a = torch.randn(2, 30, 7, 5, dtype=torch.float64, device="cuda" if torch.cuda.is_available() else "cpu")
            s = a.mT @ a
            linalg.svd(a), linalg.svd(a.mT, False), linalg.svdvals(a, out=a.new_empty(0))
            linalg.eigh(s, "U"), linalg.eigvalsh(s), linalg.qr(a, "complete"), linalg.qr(a.mT, "r")
            linalg.cholesky_ex(s, upper=True, check_errors=True), linalg.lu_factor(a), linalg.lu_factor(a.mT)
            linalg.solve(s, a.mT), linalg.inv(s)
        """
        _, report = self.command("tune --candidates 1 --top 12", program)
        rows = [row for row in report["host_calls"] if row["host"].startswith("PyTorch/")]
        self.assertEqual([(row["error"], row["us"] > 0, row["batch"]) for row in rows], [(None, True, 60)] * 12)


class Guest(Case):
    def test_it_needs_no_numpy_and_leaves_the_programs_tilewright_alone(self) -> None:
        (self.folder / "tilewright.py").write_text("owner = 'the user'")
        (self.folder / "numpy.py").write_text("raise ModuleNotFoundError")
        program = """if True:
            import sys, warnings
            warnings.filterwarnings("ignore", "Failed to initialize NumPy")
            import torch
            print("tilewright" in sys.modules, torch.linalg.inv(torch.eye(5).double() * 2).sum().item())
            import tilewright
            print(tilewright.owner)
        """
        printed, summary = self.command("run", program, PYTHONPATH=str(self.folder), TILEWRIGHT_FORWARD="never")
        self.assertEqual((printed, self.outcomes(summary)), ("False 2.5\nthe user\n", {None: 1}))

    def test_enabling_it_under_run_counts_a_call_once(self) -> None:
        program = "import tilewright, torch; print(tilewright.torch.enable()); torch.linalg.qr(torch.eye(64))"
        printed, summary = self.command("run", program, TILEWRIGHT_FORWARD="never")
        self.assertEqual((printed, self.outcomes(summary)), ("True\n", {None: 1}))

    def test_with_no_win_it_hooks_nothing(self) -> None:
        program = """if True:
            import tilewright, torch
            print(tilewright.torch.enable(), torch.ops.aten.linalg_qr.default.has_kernel_for_dispatch_key("BackendSelect"))
        """
        self.assertEqual(self.command("run", program)[0], "True False\n")

    def test_a_torch_function_mode_sees_nothing_of_it(self) -> None:
        program = """if True:
            import torch
            class Spy(torch.overrides.TorchFunctionMode):
                def __torch_function__(self, function, types, args=(), kwargs=None):
                    print(function.__name__)
                    return function(*args, **kwargs or {})
            qr = torch.jit.CompilationUnit("def qr(a: Tensor):\\n  return torch.linalg.qr(a)\\n").qr
            a = torch.eye(64).double()
            with Spy():
                qr(a)
        """
        plain = self.start(sys.executable, "-c", program).stdout
        self.assertEqual(self.command("run", program, TILEWRIGHT_FORWARD="never")[0], plain)

    def test_it_stands_aside_for_what_it_does_not_recognise(self) -> None:
        """A PyTorch with other operators, or without a part of the dispatcher, is made from this one."""
        for change, answer, calls in [
            ("torch.ops.aten.linalg_qr.default._schema = 'aten::linalg_qr(Tensor A, int mode)'", True, 1),
            ("del torch._C._dispatch_keyset_full_after", False, 0),
        ]:
            program = f"""if True:
                import tilewright, torch
                {change}
                print(tilewright.torch.enable())
                torch.linalg.qr(torch.eye(64)), torch.linalg.inv(torch.eye(64))
            """
            printed, summary = self.command(
                "run", program, TORCH_DEVICE_BACKEND_AUTOLOAD="0", TILEWRIGHT_FORWARD="never"
            )
            self.assertEqual((printed, sum(self.outcomes(summary).values())), (f"{answer}\n", calls))

    def test_a_forked_worker_computes_too(self) -> None:
        program = """if True:
            import torch
            def trace(a):
                return torch.linalg.inv(a).trace().item()
            matrices = [torch.eye(5).double() / scale for scale in (1, 2)]
            print(trace(matrices[0]))
            print(*torch.utils.data.DataLoader(matrices, batch_size=None, num_workers=1, collate_fn=trace))
        """
        printed, summary = self.command("run", program, TILEWRIGHT_FORWARD="never")
        self.assertEqual((printed, self.outcomes(summary)), ("5.0\n5.0 10.0\n", {None: 3}))

    def test_pytorch_computes_where_there_is_no_device(self) -> None:
        program = "import torch; print(torch.linalg.inv(torch.eye(5) * 2).sum().item())"
        printed, summary = self.command("run", program, TILEWRIGHT_FORWARD="never", TILEWRIGHT_DEVICE="opencl:99")
        self.assertEqual((printed, summary["taken"], sum(self.outcomes(summary).values())), ("2.5\n", 0, 1))


if __name__ == "__main__":
    unittest.main()
