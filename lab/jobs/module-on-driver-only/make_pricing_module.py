from pathlib import Path

Path("vendor").mkdir()
Path("vendor/pricing.py").write_text("def discounted(price):\n    return price * 0.9\n")
