"""Keeping track of prerequisites gives what judging them afresh would, for far fewer look-ups."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tockwork_tasks.workflow.definition.conditions import AllOf, AnyOf, is_met
from tockwork_tasks.workflow.definition.instances import Output
from tockwork_tasks.workflow.engine.readiness import is_ready

OUTPUTS = [Output(1, name, "succeeded") for name in "abcdef"]
CONDITIONS = st.recursive(
    st.sampled_from(OUTPUTS),
    lambda inner: st.builds(
        lambda kind, parts: kind(tuple(parts)),
        st.sampled_from([AllOf, AnyOf]),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(CONDITIONS, st.permutations(OUTPUTS))
def test_an_instance_is_ready_at_just_the_output_that_meets_its_condition(condition, order):
    done, progress = set(), {}
    for news in order:
        done.add(news)
        ready = is_ready(condition, done.__contains__, news, progress)
        assert ready == is_met(condition, done)
        if ready:
            break


def test_each_parent_of_a_wide_family_costs_few_look_ups():
    succeeded = [Output(1, f"t{n}", "succeeded") for n in range(300)]
    failed = [output._replace(output="failed") for output in succeeded]
    condition = AnyOf((*failed, AllOf(tuple(succeeded))))
    done, progress, looked_up = set(), {}, []

    def is_done(output):
        looked_up.append(output)
        return output in done

    for news in succeeded:
        done.add(news)
        assert is_ready(condition, is_done, news, progress) == (len(done) == 300)
    assert len(looked_up) <= 3 * 300
    assert len(progress) <= 2
