from pathlib import Path

Path("in").mkdir()
for hour in range(2):
    scans = "".join(f"{n % 12},{n * 7919 % 40_000}\n" for n in range(5000))
    Path("in", f"scans-{hour}.csv").write_text(scans)
