"""Small workflows print what they printed in Cylc 8.7.0."""

from pathlib import Path

from tests.support.cases import on_one_hub
from tests.support.workflows import another_workflow

CASES = Path(__file__).parents[2] / "cases/like-cylc"
RESULTS = {
    "archive-logs": ["lines of output in the archive: 1"],
    "expire-handler-race": [],
    "expanded-year-digits": ["+000000020300101T0000Z/a"],
    "host-localhost4": ["ran"],
    "init-script-started": ["staged"],
    "job-files": [
        "0=/log/job/1/b/01/job NN=01 files=job job.err job.out job.status",
        "job.out has stderr: 0; job.err has stdout: 0",
        "own job.out: 1",
    ],
    "recurrence-r-slash": ["ran 2/a"],
    "reload-run-dir": ["source=new"],
    "set-out-skip": ["after ran"],
}


@on_one_hub("case", RESULTS)
async def test_a_workflow_prints_what_it_did_in_cylc(live, case):
    flow = another_workflow(live)
    await flow.put(source=(CASES / f"{case}.cylc").read_text())
    await flow.play()
    assert await flow.outcome() == "completed"
    ran = [id for id, task in (await flow.instances()).items() if task["job"]]
    lines = [line for id in ran for line in (await flow.printed(id)).splitlines()]
    assert [line[7:] for line in lines if line.startswith("RESULT ")] == RESULTS[case]
