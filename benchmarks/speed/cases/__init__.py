"""One module a feature, each with a list `CASES`. A new module is found by being here."""
