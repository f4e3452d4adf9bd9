from pathlib import Path

day = Path("in/dispatches/day=2026-03-14")
day.mkdir(parents=True)
(day / "_SUCCESS").touch()
