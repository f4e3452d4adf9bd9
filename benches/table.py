"""Markdown tables, printed as their rows are measured."""


def print_heading(cells: list[str]) -> None:
    print_row(cells)
    print_row(["---"] * len(cells))


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
