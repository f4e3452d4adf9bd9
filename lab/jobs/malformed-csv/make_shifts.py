from pathlib import Path

Path("in").mkdir()
lines = (f"{employee},{'sick' if employee == 4321 else 7.5}\n" for employee in range(9000))
Path("in/shifts.csv").write_text("".join(lines))
