"""Which jobs start next, as pure code."""

from collections import Counter
from types import SimpleNamespace

from tockwork_server.jobs.fairness import Needs, Room, choose
from tockwork_server.jobs.lanes import Lane


def lane(queue="default", origin=None, command="a", only_on=None, priority=0):
    return Lane(command, only_on, priority, queue, origin)


def room(slots, *, batch=1, queues=None, peers=(), used=()):
    needs = {"a": Needs(batch=batch), "b": Needs(), "free": Needs(holds_slot=False)}
    return Room("here", slots, needs, Counter(used), queues or {}, peers)


def chosen(fronts, room, turn="", longer=()):
    return [share.ids for share in choose(fronts, longer, turn, room).shares]


def test_queues_and_origins_take_turns_and_the_next_claim_goes_on_from_the_last():
    fronts = {lane("x"): [1, 2, 3], lane("x", "clockwork"): [4, 5], lane("y"): [6]}
    assert chosen(fronts, room(5)) == [[4], [1], [6], [5], [2]]
    turn = choose(fronts, (), "", room(2)).turn
    assert chosen(fronts, room(1), turn) == [[6]]


def test_within_one_turn_the_oldest_goes_first_whatever_its_type():
    assert chosen({lane(): [2, 3], lane(command="b"): [1, 4]}, room(3)) == [[1], [2], [3]]


def test_a_slot_takes_a_batch_and_each_of_its_jobs_counts_in_its_queue():
    fronts = {lane("x"): [1, 2, 3], lane("y"): [4, 5, 6, 7, 8]}
    assert chosen(fronts, room(2, batch=3, queues={"x": 1})) == [[1, 4, 5], [6, 7, 8]]


def test_a_job_that_needs_no_slot_starts_on_a_full_node():
    assert chosen({lane(): [1], lane(command="free"): [2]}, room(0)) == [[2]]


def test_it_stops_where_a_lane_has_jobs_that_it_was_not_shown():
    fronts = {lane(): [1], lane(command="b"): [5, 6]}
    assert chosen(fronts, room(9), longer={lane()}) == [[1]]


def test_a_job_is_left_to_an_emptier_peer_unless_it_asks_for_this_node():
    peer = SimpleNamespace(
        name="there", job_types=["a"], settings={"slots": 4}, free_slots=lambda used: 4 - used
    )
    fronts = {lane(): [1], lane(only_on="here"): [2]}
    choice = choose(fronts, (), "", room(4, peers=[peer], used=["here"]))
    assert [(share.node, share.ids) for share in choice.shares] == [("there", [1]), ("here", [2])]
    assert choice.left_to_peers == {lane()}


def test_lanes_sort_by_type_and_node_then_by_falling_priority():
    order = [
        lane(priority=10**6),
        lane("z", priority=1),
        lane(),
        lane("e"),
        lane(priority=-(10**6)),
    ]
    texts = [each.encode() for each in order]
    assert sorted(texts) == texts
    assert list(map(Lane.decode, texts)) == order
    assert texts[-1] < lane().end_of_kind < lane(command="ab").encode()
