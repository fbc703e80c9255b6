"""One file for each kind of evidence. `every.py` lists them, and `../findings.py` says what a finder is."""
