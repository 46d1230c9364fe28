"""The runner of benchmarks/programs, on programs that need only NumPy. The argument is the `tilewright` command."""

import asyncio
import os
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

SKIPPED = 77
PROGRAMS = Path(__file__).parents[2] / "benchmarks" / "programs"
TILEWRIGHT = sys.argv.pop(1)
sys.path.insert(0, str(PROGRAMS))
os.environ["PYTHONPATH"] = str(PROGRAMS)
try:
    import numpy as np
except ImportError:
    sys.exit(SKIPPED)

from harness import catalog, gpu_time, measure, report
from harness.fingerprint import difference, fingerprint

PROGRAM = """
import os, time
import numpy as np
from harness.arrays import NumPy
from harness.program import main

UNDER_RUN = "tilewright" in os.environ.get("LD_PRELOAD", "")

def step():
    print("a library's chatter")
    {step}

main(lambda setting: step, NumPy(), tolerance=1e-9)
"""


class Measuring(unittest.TestCase):
    def measure(self, step, seconds=60):
        record = {}
        with tempfile.TemporaryDirectory() as folder, mock.patch.object(measure, "SAMPLE_MS", 0.001):
            method = measure.Method(
                TILEWRIGHT, Path(folder, "store.db"), budget=0, rounds=1, turns=3, with_gpu_time=False
            )
            program = [sys.executable, "-c", PROGRAM.format(step=step), "--cpu"]
            asyncio.run(asyncio.wait_for(measure.measure(program, method, record), seconds))
        return record

    def test_each_side_gets_its_own_times(self):
        record = self.measure("time.sleep(0 if UNDER_RUN else 0.05); return np.eye(9) @ np.ones((9, 9))")
        self.assertIsNone(report.trouble(record))
        self.assertEqual(len(record["wall"]["samples"]), 3)
        self.assertGreaterEqual(record["wall"]["plain_ms"], 50)
        self.assertGreater(record["wall"]["speedup"], 1)
        self.assertEqual(record["run"]["taken"], 0)

    def test_a_different_result_does_not_count(self):
        record = self.measure("return np.ones(100) + 1e-6 * UNDER_RUN")
        self.assertEqual(report.trouble(record), "different results")
        self.assertIsNone(report.speedup(record, "wall"))

    def test_a_crash_names_its_side(self):
        with self.assertRaisesRegex(measure.Failure, "status 3 under `run`"):
            self.measure("return os._exit(3) if UNDER_RUN else np.ones(1)")

    def test_a_time_out_leaves_no_process(self):
        with tempfile.NamedTemporaryFile("r") as pids:
            note = f"print(os.getpid(), file=open({pids.name!r}, 'a'), flush=True)"
            with self.assertRaises(asyncio.TimeoutError):
                self.measure(f"{note}; time.sleep(100 * UNDER_RUN); return np.ones(1)", seconds=3)
            for pid in pids:
                self.assertRaises(ProcessLookupError, os.kill, int(pid), 0)


class Fingerprints(unittest.TestCase):
    def test_the_difference_is_about_the_true_one(self):
        random = np.random.default_rng(1)
        x = 1 + random.random(10_001)
        last = np.arange(x.size) == x.size - 1
        for error in (np.full_like(x, 1e-3), 1e-3 * random.normal(size=x.size), 1e-3 * last):
            true = np.linalg.norm(error) / np.linalg.norm(x)
            self.assertAlmostEqual(difference(fingerprint([x]), fingerprint([x + error])) / true, 1, delta=0.4)

    def test_zeros_and_nan_prove_nothing(self):
        for value in (0.0, np.nan):
            sums = fingerprint([np.array(value)])
            self.assertIsNone(difference(sums, sums))


class Reports(unittest.TestCase):
    def test_overlapping_kernels_count_once(self):
        spans = [("kernel", 3000, 3000), ("kernel", 0, 4000), ("kernel", 1000, 1000), ("gpu_memcpy", 9000, 2000)]
        events = [{"cat": kind, "name": kind, "ts": start, "dur": us} for kind, start, us in spans]
        events += [{"cat": "cuda_runtime", "name": "cudaLaunchKernel", "ts": 0, "dur": 50_000}, {"ph": "M"}]
        self.assertEqual(gpu_time.summarize(events, steps=2), {"ms": 4, "kernels": {"kernel": 4, "gpu_memcpy": 1}})

    def test_every_program_is_listed(self):
        self.assertCountEqual(catalog.NAMES, [path.stem for path in PROGRAMS.glob("[a-z]*.py")])

    def test_no_program_is_dropped(self):
        def record(speedup, same_results):
            wall = measure.compared([[speedup, 1.0]])
            return {"wall": wall, "same_results": same_results, "differences": [0.0], "run": {"taken": 1}}

        programs = {"shampoo": record(8, True), "pca": record(0.5, True), "tensor_network": record(99, False)}
        results = {"device": "<a> & b", "small": False, "programs": programs | {"muon": {"error": "it crashed"}}}
        chart = list(ElementTree.fromstring(report.chart(results)).itertext())
        table = report.table(results)
        self.assertIn("<a> & b", "".join(chart))
        for shown in (chart, table):
            self.assertIn("2.00x (of 2)", shown)
            self.assertNotIn("99.00x", shown)
            self.assertEqual(shown.count("not measured"), len(catalog.NAMES) - 4)
            for labels in catalog.GROUPS.values():
                for label in labels.values():
                    self.assertIn(label, shown)


if __name__ == "__main__":
    unittest.main()
