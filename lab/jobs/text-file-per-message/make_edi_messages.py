from pathlib import Path

MESSAGES = 600
for layout, files in {"v1": MESSAGES, "v2": 2}.items():
    folder = Path("in", layout)
    folder.mkdir(parents=True)
    for message in range(MESSAGES):
        with (folder / f"{message % files:05}.edi").open("a") as file:
            file.write(f"UNH+{message}\n" + f"LIN+{message * 7}\nQTY+21:4\n" * 20)
