"""What is done to batches, and how they are getting on. The modules, in reading order:

1. `saving` stores an upload in its list, and `submitting` makes a batch of it, with the `queries` for each part.
2. `controls` cancels or changes an open batch. `progress`, `outcomes` and `holdups` tell how it is getting on.
3. `remeasuring` makes new batches of stored rows, by hand or for the planner of `watches` in `watch_turns`.
4. `pruning` and `deleting` free the room that old batches take.
"""
