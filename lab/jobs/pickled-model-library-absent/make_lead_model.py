from pathlib import Path

Path("models").mkdir()
# A pickled LinearRegression with no state, spelled out because scikit-learn is not installed.
Path("models/leads.pkl").write_bytes(
    b"\x80\x02csklearn.linear_model._base\nLinearRegression\n)\x81."
)
