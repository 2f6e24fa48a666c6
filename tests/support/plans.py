"""What a query cost, read off its plan."""


def rows_handled(plan):
    rows = plan["Actual Rows"] + sum(count for name, count in plan.items() if name.startswith("Rows Removed"))
    return rows * plan["Actual Loops"] + sum(map(rows_handled, plan.get("Plans", [])))
