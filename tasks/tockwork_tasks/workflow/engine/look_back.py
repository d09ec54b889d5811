"""How far back the instances of a run can still wait for an output."""

from tockwork_tasks.workflow.engine.flow import Flow


def still_needed(flow: Flow, base: int) -> tuple[int, set[int]]:
    """The oldest point that an instance can yet look back to, and the points named outright."""
    definition, cycling = flow.definition, flow.cycling
    offsets = {each.offset for arrow in definition.dependencies for each in arrow.triggers()}
    fixed = {offset.apply(base) for offset in offsets if offset and offset.absolute}
    reaches = [abs(offset.reach) for offset in offsets if offset and not offset.absolute]
    # A sequential task looks back to its previous instance, however long ago that was.
    sequential = [task.sequences for task in definition.tasks.values() if task.sequential]
    earlier = {each.previous_before(base) for sequences in sequential for each in sequences}
    fixed |= {point for point in earlier if point is not None}
    step = cycling.axis.length(cycling.longest_step(definition.sequences))
    return max(base - 2 * max([step, *reaches]), cycling.axis.lowest), fixed
