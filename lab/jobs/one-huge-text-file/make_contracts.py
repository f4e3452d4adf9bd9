from pathlib import Path

folder = Path("in/contracts")
folder.mkdir(parents=True)
megabyte = "The liability of either party is limited to fees.\n" * 20_000
for number in range(12):
    (folder / f"contract-{number:02}.txt").write_text(megabyte * (400 if number == 7 else 1))
