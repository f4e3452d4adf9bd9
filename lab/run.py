"""Run lab jobs on real Spark. See README.md."""

from sparklab.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
