from pathlib import Path

folder = Path("in/tickets")
folder.mkdir(parents=True)
for half in range(2):
    with (folder / f"half-{half}.csv").open("w") as file:
        for n in range(half * 210_000, (half + 1) * 210_000):
            file.write(
                f"{n},venue-{n % 12},{1 + n % 4},{n * 37 % 20_000},buyer-{n:08}@example.com\n"
            )
