from pathlib import Path

folder = Path("in/videos")
folder.mkdir(parents=True)
for number in range(6):
    with (folder / f"clip-{number}.raw").open("wb") as clip:
        clip.truncate(160 << 20)
