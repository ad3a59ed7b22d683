import json
import subprocess


def test_the_benchmark_runs_its_python_workloads(tmp_path):
    workloads = ["py-with", "py-async", "py-tasks", "py-turns"]
    subprocess.run(
        ["baton-bench", "--only", ",".join(workloads), "--systems", "baton,redis", "--no-skip",
         "--seconds", "0.2", "--rounds", "1", "--json", tmp_path / "results.json"], check=True)
    results = json.loads((tmp_path / "results.json").read_text())
    assert [workload["name"] for workload in results["workloads"]] == workloads
