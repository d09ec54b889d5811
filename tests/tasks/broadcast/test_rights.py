"""A broadcast is no way to a shell."""

import pytest

from tests.support import plans
from tests.support.hubs import OPERATOR
from tests.support.workflows import Broadcasts, Workflow
from tockwork_server.errors import Forbidden
from tockwork_server.roles import Caller
from tockwork_tasks.broadcast.evaluated import evaluated

RUNTIME = (
    '[[a]]; script = printf %s "$X|$COPY"; post-script = $TOOL $((N + 1)); [[[environment]]]; '
    "X = 1; M = 1; N = $M; COPY = $X; TOOL = true; DIR = /opt; PATH = $DIR/bin:$PATH; LD_PRELOAD = "
)


@pytest.fixture
async def flow(live):
    return await Workflow(live).start("a", RUNTIME, play={"paused": True})


@pytest.mark.parametrize("text", ["$(echo ran) `echo ran` $HOME\n'\" \\", "'; echo ran #", "~"])
async def test_an_operators_value_is_literal_text(flow, text):
    await Broadcasts(flow).put(f"[environment]X={text}", by=OPERATOR)
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await flow.printed("1/a") == f"{text}|{text}"


async def test_an_operator_sets_only_what_is_listed(flow):
    cast = Broadcasts(flow)
    allowed = (
        *("execution retry delays=PT1M", "execution time limit=PT1H", "platform=my-hpc"),
        *("[directives]--memory=2GB", "[directives]--time=1-00:30", "[environment]X=[1, 2]"),
        "[environment]M=7",
    )
    refused = {
        "script=true": "Only retry delays",
        "[events]failed handlers=true": "Only retry delays",
        "work sub-directory=a": "Only retry delays",
        "[environment filter]exclude=X": "Only retry delays",
        "platform=$(true)": "plain name",
        "[directives]--wrap=true": "open directives",
        "[directives]--mem=1G --wrap=true": "plain amount",
        "[environment]TOLO=1": "declares no variable 'TOLO'. Did you mean 'TOOL'",
        "[environment]PATH=/tmp": "decides what code runs",
        "[environment]LD_PRELOAD=a.so": "decides what code runs",
        "[environment]BASH_ENV=a": "decides what code runs",
        "[environment]TOOL=reboot": "as code",
        "[environment]DIR=/tmp": "as code",
        "[environment]X=a[$(true)]": "arithmetic",
        "[environment]M=HOME": "not a whole number",
        "[environment]X=a[": "arithmetic",
    }
    for setting, words in refused.items():
        with pytest.raises(Forbidden, match=words):
            await cast.put(*allowed, setting, by=OPERATOR)
    with pytest.raises(Forbidden):
        await cast.put(env={"PATH": "/tmp"}, by=OPERATOR)
    assert await cast.in_force() == []
    await cast.put(*allowed, by=OPERATOR)
    assert await cast.in_force() == [f"*/root {setting}" for setting in allowed]


async def test_an_operator_cannot_take_an_admins_script_away(flow):
    cast = Broadcasts(flow)
    await cast.put("script=true", "execution time limit=PT1H", points=["1"])
    removals = {"cancel": {"settings": ["script"], "points": ["1"]}, "clear": {}}
    for verb, args in {**removals, "expire": {"before": "2"}}.items():
        with pytest.raises(Forbidden, match="which 'admin' set"):
            await getattr(cast, verb)(**args, by=OPERATOR)
    await cast.cancel("execution time limit", points=["1"], by=OPERATOR)
    assert await cast.in_force() == ["1/root script=true"]
    last = (await cast.history(newest_first=True))["items"][0]
    assert (last["change"], last["by"]) == ("cancelled", "olga")


async def test_a_jobs_token_reaches_only_its_own_workflow(flow):
    with pytest.raises(Forbidden, match="its own workflow"):
        await Broadcasts(flow).put("script=true", by=Caller("other//1/a", "admin", "other"))


async def test_an_admins_script_runs_in_an_operators_workflow(live):
    flow = Workflow(live)
    await flow.put(definition={"graph": "a", "tasks": {"a": {"command": "noop"}}}, by=OPERATOR)
    await Broadcasts(flow).put("script=echo instead")
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await flow.printed("1/a") == "instead"


async def test_a_plan_passes_a_value_as_text_and_never_as_code(live, flow):
    def plan(**args):
        return {"vars": {"v": "$$(echo ran)"}, "steps": [plans.step("broadcast.put", **args)]}

    for place in ({"settings": ["[environment]X=${vars.v}"]}, {"env": {"PATH": "${vars.v}"}}):
        (fault,) = await plans.faults_of(live, plan(workflow="flow", **place))
        assert "Pass the value in env" in fault["message"]
    await plans.run(live, plan(workflow="flow", env={"X": "${vars.v}"}))
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await flow.printed("1/a") == "$$(echo ran)|$$(echo ran)"


@pytest.mark.parametrize(
    "script",
    [
        'eval "echo $X"',
        "true && ${X}/bin/model",
        'if true; then A=1 "$X" --fast; fi',
        'echo "$(bash -c "$X")"',
        "echo `$X`",
        'run="go $X"\n$run',
        'export PATH="$X:$PATH"',
        'source "$X"',
        "python3 <<END\nprint($X)\nEND",
        "ssh host \\\n  ls $X",
        "f() { $X; }",
        "($X)",
        "echo ${!X}",
        "case $A in a) $X;; esac",
        'cylc broadcast "$W" -s "[environment]Y=$X"',
        "timeout -s KILL $T $X",
        "nice -n 5 mpirun -n 4 $X",
        "/usr/bin/env A=1 $X",
        'sudo -E bash -c "$X"',
        'apptainer exec image bash -o pipefail -c "$X"',
        'echo "$X" | tr a b | sh',
        'bash <<< "$X"',
        *(f'{shell} -c "$X"' for shell in ("csh", "/bin/tcsh", "ash", "fish")),
        "find . -exec $X {} +",
        "for step in $X; do $step; done",
    ],
)
def test_a_variable_that_a_script_runs_is_code(script):
    assert "X" in evaluated([script], []).as_code


@pytest.mark.parametrize(
    "script",
    [
        'echo "$A|$X;$X ($X)" ${X} > "$X" 2>&1',
        "[[ $A == 1 && $X == 2 ]] || [ $X -gt 1 ] || echo ${X:-1} ${A:-$X}",
        "python model.py --size $X -c $X",
        "timeout 5 mpirun -n 4 python -u model.py $X",
        'echo "$X" | python model.py; echo $X || bash',
        "cat <<END\n$X\nEND\ntrue",
        "# eval $X\nitems=($X)",
        'n=$(wc -l "$X") && echo $(date) $X',
        'for each in $X; do echo "$each"; done',
    ],
)
def test_a_variable_that_a_script_only_reads_is_not(script):
    assert not any("X" in names for names in evaluated([script], []))


@pytest.mark.parametrize(
    "script",
    [
        *("((X > 1))", "[[ 1 -lt $X ]]", "let n=X+1", "echo ${a[X]}", "echo ${s:0:$X}"),
        *("local -i n=$X", "mpirun -n $X model", "srun --ntasks=$X model", "timeout $X model"),
    ],
)
def test_a_variable_in_a_sum_or_among_a_launchers_options_must_be_a_number(script):
    found = evaluated([script], [])
    assert "X" in found.as_numbers - found.as_code
